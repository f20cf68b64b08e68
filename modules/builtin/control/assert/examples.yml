- name: Require cgroup v2 before the upgrade
  assert:
    that: cgroup_controllers.stat.exists
    fail_msg: Boot this host with systemd.unified_cgroup_hierarchy=1 first.
