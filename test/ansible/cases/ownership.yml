# case: { twins: true, real_host: true }
- hosts: all
  gather_facts: false
  ignore_errors: true
  tasks:
    - { name: Copied, copy: { content: "a\n", dest: '{{ sandbox }}/a', owner: daemon, group: 2, mode: '4750' } }
    - { name: Kept by a copy, copy: { content: "b\n", dest: '{{ sandbox }}/a' } }
    - { name: Kept by an edit, lineinfile: { path: '{{ sandbox }}/a', line: c } }
    - { name: Folders, file: { path: '{{ sandbox }}/x/y', state: directory, owner: daemon } }
    - { name: A tree, copy: { src: site, dest: '{{ sandbox }}/x/y', group: daemon } }
    - { name: Recursive, file: { path: '{{ sandbox }}/x/y', recurse: true, owner: bin } }
    - { name: A link, file: { path: '{{ sandbox }}/l', src: a, state: link, follow: false, owner: bin } }
    - { name: Looked at, stat: { path: '{{ sandbox }}/a' } }
    - unarchive: { src: bundle.tar.gz, dest: '{{ sandbox }}/x', owner: daemon, group: bin }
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
