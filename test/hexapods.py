"""Hexapods of random proportions, axis conventions, names and faults, as URDF."""

from pathlib import Path
from xml.etree.ElementTree import Element

import numpy as np
import trimesh
from scipy.spatial.transform import Rotation

from neuromotor.robots.geometry import pose, roll_pitch_yaw
from neuromotor.robots.markup import child, serialise

X, Y, Z = np.eye(3)
# Each joint's axis, its link's length, and that link's pitch below the horizontal when standing.
LEGS = {
    "insect": [(Z, 0.15, 0), (Y, 0.35, -0.3), (Y, 0.5, 1.35)],
    "ball hip": [(Z, 0, 0), (Y, 0.45, -0.2), (Y, 0.55, 1.4)],
    "tarsus": [(Z, 0.12, 0), (Y, 0.3, -0.4), (Y, 0.33, 0.9), (Y, 0.25, 1.5)],
    "rolling hip": [(Z, 0.1, 0), (X, 0.08, 0), (Y, 0.34, -0.3), (Y, 0.48, 1.35)],
    "five": [(Z, 0.08, 0), (X, 0.07, 0), (Y, 0.3, -0.4), (Y, 0.33, 0.9), (Y, 0.22, 1.5)],
    "mammal": [(Y, 0.1, 0), (Z, 0.43, 1.4), (Z, 0.47, 1.4)],
}


class Hexapod:
    """Builds a robot standing in a tidy frame, and then hides that behind random link frames.

    Attributes:
        feet: The name of each leg's last link.
    """

    def __init__(self, seed, legs_a_side=3, kind=None, **traits):
        self.random = random = np.random.default_rng(seed)
        self.length = length = float(np.exp(random.uniform(np.log(0.12), np.log(1.0))))
        self.mass = 70 * length**2.6 * random.uniform(0.5, 1.5)
        self.kind = kind or random.choice(list(LEGS), p=(0.45, 0.12, 0.15, 0.1, 0.1, 0.08))
        self.scrambled, self.meshes, self.foot_links, self.junk, self.bent = random.random(5) < (
            0.7, 0.3, 0.5, 0.25, 0.6
        )  # fmt: skip
        vars(self).update(traits)
        self.range, self.speed = random.uniform(0.8, 2.6), random.uniform(3, 8)
        self.root, self.feet, self.files = Element("robot", name=f"bug{seed}"), {}, {}
        self.segments = [
            (axis, size * length * random.uniform(0.75, 1.3), pitch + random.uniform(-0.15, 0.15))
            for axis, size, pitch in LEGS[self.kind]
        ]
        half = length * np.array([random.uniform(0.35, 1), random.uniform(0.15, 0.45), 0.07])
        frame = np.eye(4)
        if random.random() < 0.4:
            turns = random.choice([[0, 0, 1], [1, 0, 0], [1, 0, 1], [0, 0, 2]]) * np.pi / 2
            frame = pose(random.uniform(-1, 1, 3) * length, turns)
        trunk = self._link(frame, np.eye(4), 2 * half, 0.55 * self.mass)
        splay, waist, slant = (
            random.uniform(0, 1),
            random.uniform(1, 1.5),
            random.uniform(-0.2, 0.3),
        )
        for row, along in enumerate(np.linspace(1, -1, legs_a_side)):
            for side, sign in (("l", 1), ("r", -1)):
                at = half * (along, sign * (1 if along else waist), 0)
                hip = pose(at, (0, max(slant, 0), sign * (np.pi / 2 - splay * along)))
                self.feet["fmhx"[row] + side] = self._leg(trunk, hip)
        if random.random() < 0.3:
            parent, at = trunk, pose(half * (1, 0, 2))
            for axis in (Z, Y, Y)[: random.integers(1, 4)]:
                link = self._link(at, at, 0.06 * length * np.ones(3), 0.01 * self.mass)
                self._joint(parent, link, axis, 0)
                parent, at = link, at @ pose((0.07 * length, 0, 0))
        self.root[:] = [self.root[index] for index in random.permutation(len(self.root))]

    def _name(self):
        return "".join(self.random.choice(list("abcdefghijklmnopqrstuvwxyz"), 7))

    def _origin(self, parent, matrix):
        child(parent, "origin", xyz=matrix[:3, 3], rpy=roll_pitch_yaw(matrix))

    def _link(self, frame, centre, sides, mass, ball=None):
        link, local = child(self.root, "link", name=self._name()), np.linalg.inv(frame) @ centre
        inertial = child(link, "inertial")
        self._origin(inertial, local)
        child(inertial, "mass", value=mass)
        moments = np.ones(3) if self.junk else mass * (sides @ sides - sides**2) / 12
        child(inertial, "inertia", **dict(zip(("ixx", "iyy", "izz"), moments, strict=True)))
        collision = child(link, "collision")
        self._origin(collision, local)
        if self.meshes:
            name = f"meshes/{len(self.files)}.stl"
            self.files[name] = trimesh.creation.box(1000 * sides).export(file_type="stl")
            child(collision, "geometry/mesh", filename=f"package://bug/{name}", scale=[1e-3] * 3)
        else:
            child(collision, "geometry/box", size=sides)
        if ball is not None:
            collision = child(link, "collision")
            self._origin(collision, np.linalg.inv(frame) @ ball)
            child(collision, "geometry/sphere", radius=sides[1])
        return link.get("name"), frame

    def _joint(self, parent, link, axis, standing):
        """Join two links. The file's zero is `standing` radians away from where they are now."""
        joint = child(self.root, "joint", name=self._name(), type="revolute")
        child(joint, "parent", link=parent[0])
        child(joint, "child", link=link[0])
        zero = np.eye(4)
        zero[:3, :3] = Rotation.from_rotvec(-standing * axis).as_matrix()
        self._origin(joint, np.linalg.inv(parent[1]) @ link[1] @ zero)
        child(joint, "axis", xyz=axis)
        lower, upper = standing - self.range, standing + self.range
        effort = 10 * self.mass * self.length * (not self.junk)
        child(joint, "limit", lower=lower, upper=upper, effort=effort, velocity=self.speed)
        return joint

    def _leg(self, parent, hip):
        random, start = self.random, hip[:3, 3]
        for index, (axis, size, pitch) in enumerate(self.segments):
            pitch = pitch if size and index else 0
            along = pose(start) @ pose(rpy=roll_pitch_yaw(hip)) @ pose(rpy=(0, pitch, 0))
            turn_about = (hip if axis is not Z or not index else along)[:3, :3] @ axis
            if self.kind == "mammal":
                along = along @ pose(rpy=(0, 0, (0, 0.7, -0.7)[index]))
            frame = along.copy()
            if self.scrambled:
                frame[:3, :3] = Rotation.random(random_state=random).as_matrix()
            end, last = along @ pose((size, 0, 0)), index == len(self.segments) - 1
            sides = np.array([max(size, 0.03 * self.length), *[0.04 * self.length] * 2])
            ball = end if last and self.foot_links else None
            mass = 0.075 * self.mass / len(self.segments)
            link = self._link(frame, along @ pose((size / 2, 0, 0)), sides, mass, ball)
            own_axis = frame[:3, :3].T @ turn_about * random.choice((-1, 1))
            self._joint(parent, link, own_axis, self.bent * random.uniform(-1, 1) * bool(index))
            parent, start = link, end[:3, 3]
        if self.foot_links:
            foot = child(self.root, "link", name=self._name()).get("name")
            self._joint(parent, (foot, end), X, 0).set("type", "fixed")
        return parent[0]

    def write(self, folder):
        """Write it as the package `bug`, and return the URDF's path."""
        manifest = b"<package><name>bug</name></package>"
        files = {"package.xml": manifest, "urdf/bug.urdf": serialise(self.root).encode()}
        for name, content in {**files, **self.files}.items():
            Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
            Path(folder, name).write_bytes(content)
        return Path(folder, "urdf/bug.urdf")
