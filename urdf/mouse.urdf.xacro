<?xml version="1.0"?>
<!--
  The TUM robot mouse NeRmo, with serial legs, fixed ankles and a rigid tail.
  base_link lies midway between the shoulders; x is forward and z up. Lengths below are in mm and
  masses in g. Hips and knees are zero with the leg straight down, and positive forward.
  Positive spine and tail angles move what is behind them to the right.
-->
<robot name="mouse" xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:property name="mm" value="0.001"/>
  <xacro:property name="along_x" value="0 ${pi / 2} 0"/>
  <xacro:property name="along_y" value="${pi / 2} 0 0"/>

  <material name="fur"><color rgba="0.90 0.89 0.86 1"/></material>
  <material name="skin"><color rgba="0.93 0.62 0.64 1"/></material>
  <material name="servo"><color rgba="0.45 0.47 0.50 1"/></material>
  <material name="lens"><color rgba="0.05 0.05 0.06 1"/></material>

  <xacro:macro name="at" params="x:=0 y:=0 z:=0 rpy:='0 0 0'">
    <origin xyz="${x * mm} ${y * mm} ${z * mm}" rpy="${rpy}"/>
  </xacro:macro>

  <!-- The inertia of a solid box with the sides a, b and c. -->
  <xacro:macro name="mass" params="g a b c x:=0 z:=0">
    <xacro:property name="k" value="${g * mm**3 / 12}"/>
    <inertial>
      <xacro:at x="${x}" z="${z}"/>
      <mass value="${g / 1000}"/>
      <inertia ixx="${k * (b**2 + c**2)}" iyy="${k * (a**2 + c**2)}" izz="${k * (a**2 + b**2)}"
          ixy="0" ixz="0" iyz="0"/>
    </inertial>
  </xacro:macro>

  <xacro:macro name="ball" params="radius material x:=0 y:=0 z:=0">
    <visual>
      <xacro:at x="${x}" y="${y}" z="${z}"/>
      <geometry><sphere radius="${radius * mm}"/></geometry>
      <material name="${material}"/>
    </visual>
  </xacro:macro>

  <xacro:macro name="rod" params="radius length material x:=0 y:=0 z:=0 rpy:='0 0 0'">
    <visual>
      <xacro:at x="${x}" y="${y}" z="${z}" rpy="${rpy}"/>
      <geometry><cylinder radius="${radius * mm}" length="${length * mm}"/></geometry>
      <material name="${material}"/>
    </visual>
  </xacro:macro>

  <xacro:macro name="solid" params="a b c x:=0 z:=0">
    <collision>
      <xacro:at x="${x}" z="${z}"/>
      <geometry><box size="${a * mm} ${b * mm} ${c * mm}"/></geometry>
    </collision>
  </xacro:macro>

  <xacro:macro name="servo" params="name parent child axis lower upper effort speed:=10 x:=0 y:=0 z:=0">
    <joint name="${name}" type="revolute">
      <parent link="${parent}"/>
      <child link="${child}"/>
      <xacro:at x="${x}" y="${y}" z="${z}"/>
      <axis xyz="${axis}"/>
      <limit lower="${lower}" upper="${upper}" effort="${effort}" velocity="${speed}"/>
    </joint>
  </xacro:macro>

  <xacro:macro name="weld" params="parent child x:=0 y:=0 z:=0 rpy:='0 0 0'">
    <joint name="${child}" type="fixed">
      <parent link="${parent}"/>
      <child link="${child}"/>
      <xacro:at x="${x}" y="${y}" z="${z}" rpy="${rpy}"/>
    </joint>
  </xacro:macro>

  <link name="base_link">
    <xacro:mass g="150" a="96" b="23" c="50" x="-37.5" z="6.4"/>
    <xacro:solid a="96" b="23" c="50" x="-37.5" z="6.4"/>
    <xacro:rod radius="27" length="50" material="fur" x="-34" z="9" rpy="${along_x}"/>
    <xacro:ball radius="27" material="fur" x="-9" z="9"/>
    <xacro:ball radius="27" material="fur" x="-59" z="9"/>
  </link>

  <link name="neck">
    <xacro:mass g="5" a="14" b="12" c="18" x="5" z="7"/>
    <xacro:ball radius="14" material="fur" x="2" z="6"/>
  </link>
  <xacro:servo name="head_pan" parent="base_link" child="neck" x="18.5" z="19.4"
      axis="0 0 1" lower="-1.57" upper="1.57" effort="0.157"/>
  <link name="head">
    <xacro:mass g="10" a="44" b="26" c="24" x="14"/>
    <collision>
      <xacro:at x="22"/>
      <geometry><sphere radius="0.02"/></geometry>
    </collision>
    <xacro:ball radius="17" material="fur" x="9"/>
    <xacro:ball radius="13" material="fur" x="20" z="-2.5"/>
    <xacro:ball radius="9" material="fur" x="30" z="-5"/>
    <xacro:ball radius="5.5" material="fur" x="38" z="-7"/>
    <xacro:ball radius="3" material="skin" x="43" z="-7.5"/>
    <xacro:ball radius="3" material="lens" x="22" y="9" z="5"/>
    <xacro:ball radius="3" material="lens" x="22" y="-9" z="5"/>
    <xacro:rod radius="11" length="2" material="skin" x="3" y="15" z="19" rpy="0 ${pi / 2} 0.4"/>
    <xacro:rod radius="11" length="2" material="skin" x="3" y="-15" z="19" rpy="0 ${pi / 2} -0.4"/>
  </link>
  <xacro:servo name="head_tilt" parent="neck" child="head" x="10.6" z="14.4"
      axis="0 1 0" lower="-1.57" upper="1.57" effort="0.157"/>
  <link name="eyes"/>
  <xacro:weld parent="head" child="eyes" x="25" z="5"/>

  <!-- One reel bends all four hinges, by 0.9 times its own angle in all. -->
  <xacro:macro name="hinge" params="number parent child x z">
    <xacro:servo name="spine_${number}" parent="${parent}" child="${child}" x="${x}" z="${z}"
        axis="0 0 1" lower="-0.19" upper="0.19" effort="0.157" speed="${10 * 0.9 / 4}"/>
  </xacro:macro>
  <xacro:macro name="vertebra" params="number parent x z drop">
    <link name="vertebra_${number}">
      <xacro:mass g="2" a="13" b="16" c="10" x="-7" z="-2"/>
      <xacro:ball radius="${27 - number}" material="fur" x="-5" z="${-drop}"/>
    </link>
    <xacro:hinge number="${number}" parent="${parent}" child="vertebra_${number}" x="${x}" z="${z}"/>
  </xacro:macro>
  <xacro:vertebra number="1" parent="base_link" x="-69.9" z="31.4" drop="20"/>
  <xacro:vertebra number="2" parent="vertebra_1" x="-13.6" z="-3.5" drop="15"/>
  <xacro:vertebra number="3" parent="vertebra_2" x="-13.0" z="-5.1" drop="9"/>
  <link name="pelvis">
    <xacro:mass g="64" a="50" b="30" c="36" x="-20" z="-5"/>
    <xacro:solid a="50" b="30" c="36" x="-25" z="-5"/>
    <xacro:ball radius="28" material="fur" x="-14" z="-4"/>
    <xacro:ball radius="20" material="fur" x="-35" z="-7"/>
  </link>
  <xacro:hinge number="4" parent="vertebra_3" child="pelvis" x="-14.8" z="-7.5"/>

  <link name="tail_rod">
    <xacro:mass g="20.5" a="144" b="8" c="8" x="-45"/>
    <xacro:solid a="144" b="5" c="5" x="-72"/>
    <xacro:rod radius="4" length="48" material="skin" x="-22" rpy="${along_x}"/>
    <xacro:rod radius="3" length="50" material="skin" x="-70" rpy="${along_x}"/>
    <xacro:rod radius="2" length="50" material="skin" x="-119" rpy="${along_x}"/>
  </link>
  <xacro:servo name="tail" parent="pelvis" child="tail_rod" x="-56.7" z="-10"
      axis="0 0 1" lower="-1.57" upper="1.57" effort="0.6"/>

  <!--
    The links are a, b and c long, and the ankle is bent forward. The knee's tendon has a lever of up
    to h, and its reel a radius of 8, so at this speed limit the reel stays within 10 rad/s.
  -->
  <xacro:macro name="leg" params="name parent x y z a b c h ankle hip knee_lower knee_upper">
    <link name="${name}_servos">
      <xacro:mass g="17" a="24" b="20" c="22"/>
      <xacro:rod radius="9" length="22" material="servo" rpy="${along_y}"/>
    </link>
    <xacro:weld parent="${parent}" child="${name}_servos" x="${x}" y="${0.7 * y}" z="${z}"/>

    <link name="${name}_upper">
      <xacro:mass g="1.7" a="6" b="4" c="${a}" z="${-a / 2}"/>
      <xacro:ball radius="8" material="fur"/>
      <xacro:rod radius="4" length="${a}" material="fur" z="${-a / 2}"/>
    </link>
    <xacro:servo name="${name}_hip" parent="${parent}" child="${name}_upper" x="${x}" y="${y}" z="${z}"
        axis="0 -1 0" lower="${-hip}" upper="${hip}" effort="0.4"/>

    <link name="${name}_lower">
      <xacro:mass g="1.1" a="5" b="4" c="${b}" z="${-b / 2}"/>
      <xacro:ball radius="4" material="fur"/>
      <xacro:rod radius="2.5" length="${b}" material="fur" z="${-b / 2}"/>
    </link>
    <xacro:servo name="${name}_knee" parent="${name}_upper" child="${name}_lower" z="${-a}"
        axis="0 -1 0" lower="${knee_lower}" upper="${knee_upper}" effort="0.4" speed="${10 * 8 / h}"/>

    <link name="${name}_paw">
      <xacro:mass g="0.7" a="4" b="4" c="${c}" z="${-c / 2}"/>
      <xacro:ball radius="2.5" material="skin"/>
      <xacro:rod radius="1.8" length="${c}" material="skin" z="${-c / 2}"/>
    </link>
    <xacro:weld parent="${name}_lower" child="${name}_paw" z="${-b}" rpy="0 ${-radians(ankle)} 0"/>

    <link name="${name}_foot">
      <xacro:ball radius="2" material="skin"/>
      <collision><geometry><sphere radius="0.002"/></geometry></collision>
    </link>
    <xacro:weld parent="${name}_paw" child="${name}_foot" z="${-c}"/>
  </xacro:macro>

  <xacro:macro name="side" params="letter sign">
    <xacro:leg name="f${letter}" parent="base_link" x="0" y="${sign * 36.5}" z="0"
        a="29.5" b="22.5" c="14.5" h="14.5" ankle="23" hip="3.0" knee_lower="0" knee_upper="2.6"/>
    <xacro:leg name="h${letter}" parent="pelvis" x="-10.1" y="${sign * 42.5}" z="-8.7"
        a="31.7" b="30.5" c="20.5" h="20" ankle="73" hip="1.57" knee_lower="-2.8" knee_upper="-0.65"/>
  </xacro:macro>
  <xacro:side letter="l" sign="1"/>
  <xacro:side letter="r" sign="-1"/>
</robot>
