# case: { twins: true, packages: [e2fsprogs] }
- hosts: all
  gather_facts: false
  ignore_errors: true
  tasks:
    - { name: Flagged, copy: { content: "a\n", dest: '{{ sandbox }}/flagged', attributes: +iA } }
    - { name: Flagged already, file: { path: '{{ sandbox }}/flagged', attributes: +i } }
    - lineinfile: { path: '{{ sandbox }}/flagged', line: refused }
    - { name: Unflagged, file: { path: '{{ sandbox }}/flagged', attr: -i } }
    - { name: Unflagged already, lineinfile: { path: '{{ sandbox }}/flagged', line: a, attributes: -i } }
    - { name: Flagged folders, file: { path: '{{ sandbox }}/p/q', state: directory, attributes: +d } }
    - shell: cd {{ sandbox }} && lsattr -d flagged p p/q && echo old >behind && touch bound && mount --bind behind bound
    - copy: { content: "new\n", dest: '{{ sandbox }}/bound' }
    - { name: In place, copy: { content: "n\n", dest: '{{ sandbox }}/bound', unsafe_writes: true, mode: '0600' } }
    - { name: Edited in place, lineinfile: { path: '{{ sandbox }}/bound', line: more, unsafe_writes: true } }
    - command: umount {{ sandbox }}/bound
