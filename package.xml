<?xml version="1.0"?>
<package format="3">
  <name>neuromotor</name>
  <version>0.1.0</version>
  <description>Brain-inspired robot control, embedded on MuJoCo or as ROS 2 nodes</description>
  <maintainer email="maintainers@neuromotor.example">The neuromotor maintainers</maintainer>
  <license>Apache-2.0</license>

  <!-- Only what apt can satisfy. The Python dependencies come from pip: see the README. -->
  <exec_depend>geometry_msgs</exec_depend>
  <exec_depend>launch</exec_depend>
  <exec_depend>nav_msgs</exec_depend>
  <exec_depend>rcl_interfaces</exec_depend>
  <exec_depend>rclpy</exec_depend>
  <exec_depend>ros2launch</exec_depend>
  <exec_depend>rosgraph_msgs</exec_depend>
  <exec_depend>sensor_msgs</exec_depend>
  <exec_depend>std_msgs</exec_depend>
  <exec_depend>xacro</exec_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
