- name: Move shared edits into kubeadm-config
  keep_edits:
    checked: "{{ ansible_play_hosts | map('extract', hostvars, 'checked') | list }}"
  run_once: true
