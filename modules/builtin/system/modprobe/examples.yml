- name: Load br_netfilter now and at every boot
  modprobe:
    name: br_netfilter
    persistent: present
