- hosts: all
  gather_facts: false
  tasks:
    - { name: Imported play, debug: { msg: '{{ given }} {{ playbook_dir | basename }}' } }
    - import_tasks: tasks/show.yml
