import re
from pathlib import Path

import pytest

from neuromotor import ConfigError, load

from support import MODULES, ROOT

WALK = (ROOT / "config/experiments/hector_walk.yaml").read_text()
LAST = "  - {from: walknet.joint_command, to: safety.joint_command}"
TYPE = "    type: walknet"
NOISE_AND_ECHO = f"{TYPE}\n  a: {{type: '{MODULES}:Noise'}}\n  b: {{type: '{MODULES}:Echo'}}"


def edited(*pairs, **how):
    text = WALK
    for old, new in pairs:
        assert old in text
        text = text.replace(old, new)
    Path("my.yaml").write_text(text, **how)
    return "my.yaml"


def wire(text):
    return LAST, f"{LAST}\n  - {{{text}}}"


@pytest.mark.parametrize(
    ("edits", "marker", "message"),
    [
        ([("world: flat", "wrold: flat")], "wrold", "wrold: unknown key. Did you mean 'world'"),
        ([(TYPE, f"{TYPE}\n    ramp_tim: 1")], "ramp_tim", "Did you mean 'ramp_time'"),
        ([(TYPE, f"{TYPE}\n    heading_gain: 50")], "heading_gain", "less than or equal to 5"),
        ([(TYPE, f"{TYPE}\n    ramp_time: 0,5")], "ramp_time", "decimals with a point"),
        ([(TYPE, f"{TYPE}\n    ramp_time: .nan")], "ramp_time", "finite"),
        ([(TYPE, f"{TYPE}\n    ramp_time: true")], "ramp_time", "true and false"),
        ([(TYPE, "    type: walknt")], "walknt", "Did you mean 'walknet'"),
        ([(TYPE, "    type: gone.py:Mine")], "gone.py", "gone.py does not exist"),
        ([(TYPE, f"    type: {MODULES}:Eco")], ":Eco", "Did you mean 'Echo'"),
        ([("robot: hector", "robot: hektor")], "hektor", "Did you mean 'hector'"),
        ([("world: flat", "world: no/where.sdf")], "where.sdf", "does not exist"),
        ([("world: flat", "world: flat\nworld: hill")], "hill", "duplicate key"),
        ([("  jitter", "\tjitter")], "jitter", "spaces, not tabs"),
        ([("jitter: 0.004", "feet: {fl: [0, 2, 0]}")], "feet:", "cannot reach"),
        ([("format: 1", "format: 2")], "format", "needs a newer neuromotor"),
        ([("from: body.foot_load", "from: body.foot_lod")], "foot_lod", "Did you mean 'foot_load'"),
        (
            [("from: body.motor_position", "from: body.joint_effort")],
            "effort, to: walknet.motor",
            "'N·m' but .* 'rad'",
        ),
        ([("from: command.cmd_vel", "from: body.foot_load")], "walknet.cmd_vel", r"shape \(6,\)"),
        ([("from: command.cmd_vel", "from: body.true_velocity")], "true_vel", "ground truth"),
        ([("to: safety.joint", "to: body.joint")], "to: body.joint", "only through safety"),
        ([(LAST, "")], "connections", "joint_command goes nowhere"),
        ([("world: flat", "script: [{at: 1, disable_leg: lf}]")], "script:", "no leg 'lf'"),
        ([("world: flat", "world: {terrain: rubble, relif: 1}")], "relif", "Did you mean 'relief'"),
        ([(TYPE, NOISE_AND_ECHO)], "connections", r"nothing is connected to b\.value"),
        (
            [(TYPE, NOISE_AND_ECHO), wire("from: b.value, to: b.value")],
            "b.value",
            "cycle b → b, which has no delay. Add 'delayed: true'",
        ),
    ],
)
def test_a_mistake_gives_one_message_with_file_line_and_fix(edits, marker, message):
    path = Path(edited(*edits)).resolve()
    line = next(n for n, text in enumerate(path.read_text().splitlines(), 1) if marker in text)
    with pytest.raises(ConfigError, match=f"^{re.escape(str(path))}:{line}: .*{message}.*$"):
        load(path)


def test_a_mistake_in_an_option_names_the_option():
    with pytest.raises(ConfigError, match=r"--set walknet\.ramp.*Did you mean 'ramp_time'"):
        load("hector_walk", set={"walknet.ramp": 1})
    with pytest.raises(ConfigError, match=r"--duration.*greater than or equal to 0"):
        load("hector_walk", duration=-1)


def test_a_preset_given_as_an_option_outranks_a_saved_run():
    Path("saved.yaml").write_text(load("hector_walk").to_yaml())
    again, fresh = (
        load(f, set={"walknet.preset": "published"}) for f in ("saved.yaml", "hector_walk")
    )
    assert again.to_yaml() == fresh.to_yaml()


def test_two_experiments_each_import_the_helper_beside_them():
    for folder in map(Path, "ab"):
        folder.mkdir()
        (folder / "helper.py").write_text(f"NAME = '{folder}'")
        (folder / "mine.py").write_text(
            "import helper, neuromotor\n"
            "class Mine(neuromotor.Module):\n  name = helper.NAME\n  def step(self): pass"
        )
        experiment = load("hector_walk", set={"modules.mine": {"type": f"{folder}/mine.py:Mine"}})
        assert experiment.graph().modules["mine"].name == str(folder)


def test_integers_and_exponents_are_numbers():
    experiment = load(edited(("world: flat", "duration: 50\nbody: {physics_step: 1e-3}")))
    assert experiment.settings.duration == 50
    assert experiment.graph().modules["body"].substeps == 10


def test_a_file_saved_on_windows_means_the_same():
    assert load(edited(encoding="utf-8-sig", newline="\r\n")).to_yaml() == load(edited()).to_yaml()


def test_an_error_in_a_users_file_names_its_line():
    Path("mine.py").write_text("import neuromotor\n\nundefined_name\n")
    with pytest.raises(ConfigError, match=r"mine\.py:3: NameError"):
        load(edited((TYPE, "    type: mine.py:Mine")))


def test_a_file_that_expands_without_end_is_refused():
    levels = [f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]" for n in range(1, 12)]
    Path("bomb.yaml").write_text("\n".join(["a0: &a0 [1]", *levels]))
    with pytest.raises(ConfigError, match="over the limit"):
        load("bomb.yaml")
