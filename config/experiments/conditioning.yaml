format: 1
description: Amygdala and cortex learn which tone matters, and then the cerebellum when to respond
robot: disc

# The robot stands still. The cerebellum's constants are for steps of 1 ms.
tick: 0.001
duration: 320

modules:
  schedule:
    type: conditioning_schedule
    cues: &tones [A, B, C, D, E]
    phases:
      - {trials: [A, B, C, D, E], blocks: 40, period: 0.1}
      - {trials: [A, C+, E], blocks: 50, period: 2}
  amygdala:
    type: rescorla_wagner
    cues: *tones
    rate: 0.3
  cortex:
    type: auditory_cortex
  cerebellum:
    type: cerebellum

connections:
  - {from: schedule.cues, to: amygdala.cues}
  - {from: schedule.us, to: amygdala.us}
  - {from: schedule.cues, to: cortex.cues}
  - {from: amygdala.prediction, to: cortex.arousal}
  - {from: cortex.salient, to: cerebellum.cs}
  - {from: schedule.us, to: cerebellum.us}

measure:
  metrics: [cortex.cells, cerebellum.latency]
