<?xml version="1.0"?>
<!--
  Hector, the stick-insect robot of Bielefeld University, with a rigid trunk.
  base_link lies midway between the hind mounts; x is forward and z up.
  Positive beta lifts and positive gamma flexes; at gamma = 0 the tibia is square to the femur.
  Positive alpha moves a left foot forward and a right foot backward.
-->
<robot name="hector" xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:property name="coxa" value="0.03"/>
  <xacro:property name="femur" value="0.26"/>
  <xacro:property name="tibia" value="0.30"/>
  <xacro:property name="along_x" value="0 ${pi / 2} 0"/>
  <xacro:property name="along_y" value="${pi / 2} 0 0"/>

  <material name="shell"><color rgba="0.93 0.93 0.90 1"/></material>
  <material name="carbon"><color rgba="0.10 0.10 0.11 1"/></material>
  <material name="drive"><color rgba="0.55 0.57 0.60 1"/></material>
  <material name="accent"><color rgba="0.20 0.55 0.25 1"/></material>

  <xacro:macro name="mass" params="kg xyz ixx iyy izz">
    <inertial>
      <origin xyz="${xyz}"/>
      <mass value="${kg}"/>
      <inertia ixx="${ixx}" iyy="${iyy}" izz="${izz}" ixy="0" ixz="0" iyz="0"/>
    </inertial>
  </xacro:macro>

  <xacro:macro name="rod" params="xyz rpy radius length material">
    <visual>
      <origin xyz="${xyz}" rpy="${rpy}"/>
      <geometry><cylinder radius="${radius}" length="${length}"/></geometry>
      <material name="${material}"/>
    </visual>
  </xacro:macro>

  <xacro:macro name="ball" params="xyz radius material">
    <visual>
      <origin xyz="${xyz}"/>
      <geometry><sphere radius="${radius}"/></geometry>
      <material name="${material}"/>
    </visual>
  </xacro:macro>

  <xacro:macro name="housing" params="xyz rpy">
    <xacro:rod xyz="${xyz}" rpy="${rpy}" radius="0.026" length="0.107" material="drive"/>
  </xacro:macro>

  <!-- One trunk segment: it collides as its bounding box and is drawn as a rounded shell. -->
  <xacro:macro name="segment" params="rear front half_width bottom top">
    <xacro:property name="x" value="${(rear + front) / 2}"/>
    <xacro:property name="z" value="${(bottom + top) / 2}"/>
    <xacro:property name="r" value="${(top - bottom) / 2}"/>
    <xacro:property name="y" value="${half_width - r}"/>
    <xacro:property name="straight" value="${front - rear - 2 * r}"/>
    <collision>
      <origin xyz="${x} 0 ${z}"/>
      <geometry><box size="${front - rear} ${2 * half_width} ${2 * r}"/></geometry>
    </collision>
    <visual>
      <origin xyz="${x} 0 ${z}"/>
      <geometry><box size="${straight} ${2 * y} ${2 * r}"/></geometry>
      <material name="accent"/>
    </visual>
    <xacro:rod xyz="${x} ${y} ${z}" rpy="${along_x}" radius="${r}" length="${straight}" material="shell"/>
    <xacro:rod xyz="${x} ${-y} ${z}" rpy="${along_x}" radius="${r}" length="${straight}" material="shell"/>
    <xacro:rod xyz="${rear + r} 0 ${z}" rpy="${along_y}" radius="${r}" length="${2 * y}" material="shell"/>
    <xacro:rod xyz="${front - r} 0 ${z}" rpy="${along_y}" radius="${r}" length="${2 * y}" material="shell"/>
    <xacro:ball xyz="${rear + r} ${y} ${z}" radius="${r}" material="shell"/>
    <xacro:ball xyz="${rear + r} ${-y} ${z}" radius="${r}" material="shell"/>
    <xacro:ball xyz="${front - r} ${y} ${z}" radius="${r}" material="shell"/>
    <xacro:ball xyz="${front - r} ${-y} ${z}" radius="${r}" material="shell"/>
  </xacro:macro>

  <link name="base_link">
    <xacro:mass kg="6.4" xyz="0.22 0 0.05" ixx="0.033" iyy="0.48" izz="0.49"/>
    <xacro:segment rear="-0.172" front="0.168" half_width="0.096" bottom="-0.014" top="0.142"/>
    <xacro:segment rear="0.218" front="0.528" half_width="0.107" bottom="-0.013" top="0.143"/>
    <xacro:segment rear="0.561" front="0.768" half_width="0.081" bottom="0.006" top="0.114"/>
    <xacro:rod xyz="0.37 0 0.06" rpy="${along_x}" radius="0.035" length="0.5" material="carbon"/>
    <xacro:ball xyz="0.752 0.04 0.075" radius="0.018" material="carbon"/>
    <xacro:ball xyz="0.752 -0.04 0.075" radius="0.018" material="carbon"/>
  </link>

  <xacro:macro name="drive" params="name parent child xyz axis lower upper rpy:='0 0 0'">
    <joint name="${name}" type="revolute">
      <parent link="${parent}"/>
      <child link="${child}"/>
      <origin xyz="${xyz}" rpy="${rpy}"/>
      <axis xyz="${axis}"/>
      <limit lower="${lower}" upper="${upper}" effort="15" velocity="6"/>
    </joint>
  </xacro:macro>

  <!-- The alpha joint's frame is Rz(phi) Ry(30 degrees) Rz(chi); side is 1 left and -1 right. -->
  <xacro:macro name="leg" params="name side x phi chi lower upper">
    <link name="${name}_mount">
      <xacro:housing xyz="0 0 0.06" rpy="0 0 0"/>
    </link>
    <joint name="${name}_mount" type="fixed">
      <parent link="base_link"/>
      <child link="${name}_mount"/>
      <origin xyz="${x} ${side * 0.07} 0" rpy="0 ${radians(30)} ${radians(side * phi)}"/>
    </joint>

    <link name="${name}_coxa">
      <xacro:mass kg="0.40" xyz="${coxa} 0 0" ixx="0.00314" iyy="0.00316" izz="0.00159"/>
      <xacro:housing xyz="${coxa} 0 0" rpy="${along_y}"/>
    </link>
    <xacro:drive name="${name}_alpha" parent="${name}_mount" child="${name}_coxa"
        xyz="0 0 0" rpy="0 0 ${radians(side * chi)}" axis="0 0 -1"
        lower="${min(side * lower, side * upper)}" upper="${max(side * lower, side * upper)}"/>

    <link name="${name}_femur">
      <xacro:mass kg="0.05" xyz="${femur / 2} 0 0" ixx="0.001" iyy="0.001" izz="0.001"/>
      <xacro:rod xyz="${femur / 2} 0 0" rpy="${along_x}" radius="0.009" length="${femur}" material="carbon"/>
      <!-- It collides only outside its housing, so a robot that lies down rests on its trunk. -->
      <collision>
        <origin xyz="${femur / 2 + 0.013} 0 0" rpy="${along_x}"/>
        <geometry><cylinder radius="0.006" length="${femur - 0.026}"/></geometry>
      </collision>
    </link>
    <xacro:drive name="${name}_beta" parent="${name}_coxa" child="${name}_femur"
        xyz="${coxa} 0 0" axis="0 -1 0" lower="-0.8" upper="1.6"/>

    <link name="${name}_tibia">
      <xacro:mass kg="0.45" xyz="0 0 -0.03" ixx="0.00968" iyy="0.00795" izz="0.00294"/>
      <xacro:housing xyz="0 0 0" rpy="${along_y}"/>
      <xacro:rod xyz="0 0 ${-tibia / 2}" rpy="0 0 0" radius="0.006" length="${tibia}" material="carbon"/>
      <collision>
        <origin xyz="0 0 ${0.005 - tibia / 2}"/>
        <geometry><cylinder radius="0.006" length="${tibia - 0.01}"/></geometry>
      </collision>
    </link>
    <xacro:drive name="${name}_gamma" parent="${name}_femur" child="${name}_tibia"
        xyz="${femur} 0 0" axis="0 1 0" lower="-1.2" upper="1.2"/>

    <link name="${name}_foot">
      <xacro:ball xyz="0 0 0" radius="0.01" material="accent"/>
      <collision><geometry><sphere radius="0.01"/></geometry></collision>
    </link>
    <joint name="${name}_foot" type="fixed">
      <parent link="${name}_tibia"/>
      <child link="${name}_foot"/>
      <origin xyz="0 0 ${-tibia}"/>
    </joint>
  </xacro:macro>

  <xacro:macro name="pair" params="name x phi chi lower upper">
    <xacro:leg name="${name}l" side="1" x="${x}" phi="${phi}" chi="${chi}" lower="${lower}" upper="${upper}"/>
    <xacro:leg name="${name}r" side="-1" x="${x}" phi="${phi}" chi="${chi}" lower="${lower}" upper="${upper}"/>
  </xacro:macro>

  <xacro:pair name="f" x="0.578" phi="80" chi="11.5" lower="-0.6" upper="1.4"/>
  <xacro:pair name="m" x="0.218" phi="90" chi="0" lower="-1.0" upper="1.0"/>
  <xacro:pair name="h" x="0" phi="115" chi="-28.3" lower="-1.6" upper="0.5"/>
</robot>
