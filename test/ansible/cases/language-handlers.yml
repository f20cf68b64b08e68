# case: { hosts: 2 }
- hosts: all
  gather_facts: false
  vars: { unit: kubelet }
  handlers:
    - { name: First, debug, changed_when: true, notify: Chained }
    - { name: Second, debug, listen: topic }
    - { name: Third, debug, listen: [topic, other], when: inventory_hostname == 'one' }
    - { name: 'Restart {{ unit }}', debug: var=item, loop: [1, 2] }
    - { name: Chained, debug }
    - { name: Never, debug }
    - import_tasks: language/tasks/handlers.yml
    - { name: Including, include_tasks: language/tasks/show.yml }
  pre_tasks:
    - { name: Before, debug, changed_when: true, notify: Second }
  tasks:
    - { name: In written order and once, debug, changed_when: true, notify: [topic, First, First] }
    - { name: No change, debug, notify: Never }
    - { name: Failed, command: 'false', ignore_errors: true, notify: Never }
    - meta: flush_handlers
    - { name: One host, debug, changed_when: inventory_hostname == 'two', notify: 'Restart {{ unit }}' }
    - { meta: flush_handlers, when: false }
    - notify: Imported handler
      block:
        - { name: One item, debug, loop: [1, 2], changed_when: item == 2 }
  post_tasks:
    - { name: After, debug, changed_when: true, notify: [Including, Chained] }
- hosts: all
  gather_facts: false
  handlers:
    - { name: Fails, fail, listen: both }
    - { name: After the failure, debug, listen: both }
  tasks:
    - block:
        - { name: Notify both, debug, changed_when: inventory_hostname == 'one', notify: both }
        - meta: flush_handlers
      rescue:
        - { name: A handler is rescued, debug }
- hosts: all
  gather_facts: false
  force_handlers: true
  handlers:
    - { name: Forced, debug }
  tasks:
    - { name: Notify before failing, debug, changed_when: true, notify: Forced }
    - { name: One fails, fail, when: inventory_hostname == 'one' }
- hosts: all
  gather_facts: false
  handlers:
    - { name: Lost, debug }
  tasks:
    - { name: Notify in vain, debug, changed_when: true, notify: Lost }
    - { name: Two fails, fail }
