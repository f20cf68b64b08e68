# case: { real_host: true, twins: true }
- hosts: all
  gather_facts: false
  tasks:
    - { name: Leave a mark, shell: touch /run/compared }
    - { name: Reboot, reboot: { reboot_timeout: 120, test_command: systemctl is-active ssh } }
    - { name: The mark is gone, shell: test ! -e /run/compared }
  post_tasks:
    - { name: The boot emptied /tmp, raw: 'mkdir -p {{ sandbox }}' }
