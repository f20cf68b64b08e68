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
