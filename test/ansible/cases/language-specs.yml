# case: { hosts: 2, inventory: language/refreshed.ini }
- hosts: all
  gather_facts: false
  roles: [checked-in-meta]
  tasks:
    - { include_role: { name: checked, tasks_from: other }, vars: { size: 10MB } }
    - include_role: { name: checked, tasks_from: other, rolespec_validate: false }
    - block:
        - include_role: { name: checked, tasks_from: other }
      rescue:
        - { name: Count the faults, debug: { msg: '{{ ansible_failed_result.argument_errors | length }}' } }

- hosts: one
  gather_facts: false
  vars:
    nested:
      type: dict
      options: { a: { type: int }, b: { aliases: [bee] }, c: { default: x }, d: {} }
      mutually_exclusive: [[a, d]]
      required_if: [[c, 'y', [a]]]
      required_by: { b: a }
      required_one_of: [[a, d]]
    trials:
      - { spec: { type: int }, tries: ['3', 2.0, 2.5, true, x, [1], null] }
      - { spec: { type: bool, required: true }, tries: ['yes', 0, 2, maybe, null] }
      - { spec: { type: float }, tries: [1, '1e3', x] }
      - { spec: { type: list, elements: int }, tries: ['1,2', 3, [1, x], { a: 1 }] }
      - { spec: { type: list, choices: [a, b] }, tries: [[a, b], 'a,c'] }
      - { spec: { type: dict }, tries: ['a=1 b=2', '{"a": 1}', "{'a': 1}", a, [1]] }
      - { spec: { choices: ['yes', '1x'] }, tries: [true, false, 1x, [1]] }
      - { spec: { type: int, choices: [1, 2] }, tries: ['1', 3] }
      - { spec: { type: json }, tries: [{ a: 1 }, 1] }
      - { spec: { type: bytes }, tries: [1K, 1.5 MB, 12, big] }
      - { spec: { type: path }, tries: [/a, 1] }
      - {
          spec: '{{ nested }}',
          tries: [{ a: 1, bee: 2 }, { a: 1, d: 2 }, { d: 1, c: 'y' }, { d: 1, b: 1 }, {}, { a: 1, e: 1 }],
        }
  tasks:
    - name: Try values
      validate_argument_spec:
        argument_spec: { value: '{{ item.0.spec }}' }
        provided_arguments: { value: '{{ item.1 }}' }
      loop: "{{ trials | subelements('tries') }}"
      register: tried
      ignore_errors: true
    - { name: Which fit, debug: { msg: "{{ tried.results | map(attribute='failed', default=false) }}" } }

- hosts: all
  gather_facts: false
  environment: { A: '{{ 1 + 1 }}' }
  vars_prompt:
    - { name: plain, prompt: Which?, default: 5, private: false }
    - { name: hashed, default: password, encrypt: sha256_crypt, salt: abcdefgh }
    - { name: templated, default: '{{ 2 + 2 }}', private: false }
  tasks:
    - { name: Show the answers, debug: { msg: ['{{ plain }}', '{{ hashed[:3] }}', '{{ templated }}'] } }
    - name: Show what is implied
      debug:
        msg:
          - '{{ [ansible_host == ansible_ssh_host, ansible_ssh_user, ansible_ssh_port, environment[0].A] }}'
          - '{{ [ansible_config_file, vars.plain, ansible_playbook_python is string] }}'
      remote_user: somebody
      vars: { ansible_port: '{{ ansible_ssh_port | default(2222) }}' }
    - { name: Keep a fact, set_fact: { kept: 1, cacheable: true } }
    - { name: It is a fact, debug: { msg: '{{ ansible_facts.kept }}' } }
    - meta: clear_facts
    - { name: Only the variable is left, debug: { msg: '{{ [kept, ansible_facts] }}' } }
    - { name: Add a host, add_host: { name: added, groups: late, word: kept } }
    - name: Edit the inventory
      copy: { content: "[late]\nwritten\n", dest: '{{ playbook_dir }}/language/refreshed.ini' }
      run_once: true
      delegate_to: localhost
      no_log: true
    - meta: refresh_inventory
    - { name: Both are there, debug: { msg: '{{ [groups.late | sort, hostvars.added.word] }}' } }
