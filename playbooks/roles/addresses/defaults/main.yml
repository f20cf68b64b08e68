# change-node-ip sets these, since it has the later plays that they count on.
ip_set_address: false
ip_keep_old: false
