# case: { twins: true }
- hosts: all
  gather_facts: false
  ignore_errors: true
  environment: { GREETING: hello there }
  tasks:
    - { name: Ping, ping }
    - { name: Ping with data, ping: data=hi }
    - { name: Words, command: printf '%s|' one "two three" 'a;b' > $GREETING $UNSET_NAME }
    - { name: Not expanded, command: { argv: [echo, $GREETING, 7], expand_argument_vars: false } }
    - { name: In a folder, command: 'pwd chdir={{ sandbox }}' }
    - { name: In no folder, command: 'pwd chdir={{ sandbox }}/none' }
    - { name: Creates, command: touch made, args: { chdir: '{{ sandbox }}', creates: made } }
    - { name: Created, command: { cmd: 'false', creates: '{{ sandbox }}/ma*' } }
    - { name: Removes, command: 'rm {{ sandbox }}/made removes={{ sandbox }}/made' }
    - { name: Removed, shell: 'false removes={{ sandbox }}/made' }
    - { name: Input, command: { cmd: wc -c, stdin: abc } }
    - { name: Bare input, command: { cmd: wc -c, stdin: abc, stdin_add_newline: false } }
    - { name: Ends kept, shell: { cmd: echo a; echo; echo b >&2, strip_empty_ends: false } }
    - { name: No program, command: no-such-program --help }
    - { name: No program in a shell, shell: no-such-program 2>/dev/null }
    - { name: Status, shell: echo out; echo err >/dev/stderr; exit 3 }
    - { name: Signal, shell: kill -TERM $$ }
    - { name: Bash, shell: '[[ a == a ]] && echo ${GREETING^^}', args: { executable: /bin/bash } }
    - name: Several lines
      shell: |
        cd {{ sandbox }}
        cat >note <<END
          a=1 é
        END
        cat note
    - { name: Raw, raw: printf raw }
    - { name: Raw in bash, raw: 'printf ${BASH:+bash}; exit 2', args: { executable: /bin/bash } }
    - { name: Script, script: 'greet.sh one "two three" chdir={{ sandbox }}' }
    - { name: Script that fails, script: { cmd: greet.sh fail, chdir: /, executable: /bin/bash } }
    - { name: Script that creates, script: 'greet.sh mark {{ sandbox }}/mark creates={{ sandbox }}/mark chdir=/' }
    - { name: Script that is done, script: 'greet.sh fail creates={{ sandbox }}/mark' }
