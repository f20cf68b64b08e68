# The group that must have a host. An import may name another under its `vars`, or '' for none.
preflight_required_group: nodemend_control_planes
