# case: { arguments: [--tags, 'wanted,rare', --skip-tags, unwanted, --check] }
- hosts: all
  gather_facts: false
  handlers:
    - { name: Handlers need no tags, debug }
  roles:
    - { role: common, tags: wanted }
    - extra
  tasks:
    - { name: Untagged, debug }
    - { name: Wanted, debug: var=ansible_check_mode, tags: [wanted], changed_when: true, notify: Handlers need no tags }
    - { name: Skipping wins, debug, tags: [wanted, unwanted] }
    - { name: Always, debug, tags: always }
    - { name: Never, debug, tags: never }
    - { name: Never unless named, debug, tags: [never, rare] }
    - tags: wanted
      block:
        - { name: Inherited and checked, copy: { dest: '{{ sandbox }}/no', content: x } }
        - { name: Run in spite of the check, command: 'touch {{ sandbox }}/yes', check_mode: false }
    - { import_tasks: language/tasks/show.yml, tags: wanted, vars: { given: imported } }
    - { include_tasks: language/tasks/show.yml, tags: wanted, vars: { given: not inherited } }
    - { include_tasks: { file: language/tasks/show.yml, apply: { tags: wanted } }, tags: wanted }
- hosts: all
  tags: wanted
  tasks:
    - { name: From the play, debug }
