- name: Remember where the audit log goes
  set_fact:
    audit_log: '/var/log/kubernetes/{{ inventory_hostname }}-audit.log'
