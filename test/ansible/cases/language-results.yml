- hosts: all
  gather_facts: false
  ignore_errors: true
  environment: { OUTER: play, BOTH: play }
  vars: { number: 3, word: yes please, extra: { chdir: / } }
  tasks:
    - { name: Plain debug, debug }
    - { name: Typed message, debug: { msg: { n: '{{ number }}', list: ['{{ word }}', null] } } }
    - { name: Expression, debug: { var: number + 1 } }
    - { name: Quiet debug, debug: { msg: hidden, verbosity: 3 } }
    - { name: Undefined in a message, debug: { msg: '{{ nothing }}' } }
    - { name: 'A name with {{ number }}', debug: 'msg="key=value {{ word }}"' }
    - { name: Assert, assert: { that: [number == 3, word is string] } }
    - { name: Assert with a message, assert: { that: number > 1, success_msg: Fine, quiet: true } }
    - { name: Assert fails, assert: { that: [number > 1, number > 5] } }
    - { name: Assert fails with a message, assert: { that: false, fail_msg: 'Only {{ number }}' } }
    - { name: Fail, fail }
    - { name: Fail with a message, fail: { msg: Stop }, register: stopped }
    - { name: Registered failure, debug: { msg: '{{ stopped is failed }} {{ stopped.failed }} {{ stopped.changed }}' } }
    - { name: Skipped, command: 'false', when: [number == 3, number == 4], register: passed }
    - { name: Registered skip, debug: var=passed }
    - { name: Undefined condition, debug, when: nothing }
    - { name: Condition that is not a boolean, debug, when: word }
    - { name: Short circuit, debug, when: [nothing is defined, nothing > 1] }
    - { name: Facts, set_fact: { a: '{{ number }}', b: '{{ number }}x', c: 'yes', '{{ "d" }}': [1], cacheable: false } }
    - { name: Facts as words, set_fact: 'e=1 f=true g="{{ [number] }}"' }
    - { name: Their types, debug: { msg: '{{ [a, b, c, d, e, f, g] }}' } }
    - { name: A bad name, set_fact: { '{{ "a-b" }}': 1 } }
    - { name: Not changed, command: echo same, register: out, changed_when: "'same' not in out.stdout" }
    - { name: Registered keys, debug: { msg: '{{ out.failed }} {{ out.stdout_lines }} {{ out is succeeded }}' } }
    - { name: Made a change, debug, changed_when: true }
    - { name: Not failed, shell: exit 1, register: out, failed_when: 'out.rc not in [0, 1]' }
    - { name: Failed on all counts, command: echo bad, register: out, failed_when: [out.rc == 0, out.stdout == 'bad'] }
    - { name: Broken judge, command: 'true', failed_when: nothing.rc > 0 }
    - { name: Output is data, command: "echo {{ '{{' }} number }}", register: braces }
    - { name: And stays data, debug: { msg: '{{ braces.stdout }}' } }
    - { name: Unsafe, debug: { msg: !unsafe '{{ number }}' } }
    - { name: Omitted, command: { cmd: echo, chdir: '{{ nothing | default(omit) }}' } }
    - { name: Args, ansible.builtin.command: pwd, args: '{{ extra }}' }
    - { name: Action, action: command echo acted }
    - { name: Environment, shell: echo $OUTER $BOTH $N, environment: { BOTH: task, N: '{{ number }}' } }
    - { name: Hidden, command: echo hush, no_log: true, register: hidden }
    - { name: Hidden but registered, debug: { msg: '{{ hidden.stdout | length }}' } }
    - { name: Timeout, command: sleep 5, timeout: 1 }
    - { name: Only checked, copy: { dest: '{{ sandbox }}/no', content: x }, check_mode: true, diff: true }
    - { name: Pause, pause: { seconds: 0 }, when: false }
    - { name: Do nothing, meta: noop }
    - { name: Reconnect, meta: reset_connection }
    - { name: Not ignored after all, fail, ignore_errors: '{{ number == 4 }}' }
    - { name: Never reached, debug }
