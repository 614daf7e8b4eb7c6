description: A module of one's own steers Walknet
duration: 10

modules:
  compass: {type: "compass.py:Compass", every: 5, heading: 0.5}
  walknet: {type: walknet}

connections:
  - {from: body.orientation, to: compass.orientation}
  - {from: compass.cmd_vel, to: walknet.cmd_vel}
  - {from: body.motor_position, to: walknet.motor_position}
  - {from: body.foot_load, to: walknet.foot_load}
  - {from: body.orientation, to: walknet.orientation}
  - {from: walknet.joint_command, to: safety.joint_command}
