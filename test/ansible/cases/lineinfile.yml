# case: { twins: true }
- hosts: all
  gather_facts: false
  ignore_errors: true
  tasks:
    - copy: { content: "# top\nport=1\n#user=a\nport=2\nlast", dest: '{{ sandbox }}/f', mode: '0640' }
    - file: { path: '{{ sandbox }}/l', src: f, state: link }
    - { name: Appended, lineinfile: { path: '{{ sandbox }}/f', line: end } }
    - { name: Already there, lineinfile: { path: '{{ sandbox }}/f', line: end } }
    - { name: The last match, lineinfile: { path: '{{ sandbox }}/f', regexp: ^port=, line: port=3, backup: true } }
    - {
        name: The first match,
        lineinfile: { dest: '{{ sandbox }}/l', regex: (?i)^PORT=\d$, value: port=0, firstmatch: true },
      }
    - { name: After, lineinfile: { path: '{{ sandbox }}/f', regexp: ^user=, line: user=b, insertafter: '^#user' } }
    - { name: Before, lineinfile: { path: '{{ sandbox }}/f', line: before, insertbefore: ^port } }
    - { name: No anchor, lineinfile: { path: '{{ sandbox }}/f', line: adrift, insertbefore: ^nowhere } }
    - { name: At the start, lineinfile: { path: '{{ sandbox }}/f', line: first, insertbefore: BOF } }
    - {
        name: Groups,
        lineinfile: { path: '{{ sandbox }}/f', regexp: '^(?P<key>user)=(.*)', line: '\g<key>=\2\2', backrefs: true },
      }
    - {
        name: Groups without a match,
        lineinfile: { path: '{{ sandbox }}/f', regexp: ^(zzz), line: '\1', backrefs: true },
      }
    - { name: Plain text, lineinfile: { path: '{{ sandbox }}/f', search_string: '# t', line: '# $& \1 [x]' } }
    - { name: Removed, lineinfile: { path: '{{ sandbox }}/f', regexp: ^port, state: absent } }
    - { name: Removed by its text, lineinfile: { path: '{{ sandbox }}/f', line: last, state: absent } }
    - { name: Nothing to remove, lineinfile: { path: '{{ sandbox }}/f', line: last, state: absent } }
    - { name: No file to remove from, lineinfile: { path: '{{ sandbox }}/none', line: x, state: absent } }
    - { name: No file, lineinfile: { path: '{{ sandbox }}/none', line: x } }
    - { name: Created, lineinfile: { path: '{{ sandbox }}/new/deep/f', line: 12, create: true } }
    - { name: Only the mode, lineinfile: { path: '{{ sandbox }}/new/deep/f', line: 12, mode: '0600' } }
    - { name: A folder, lineinfile: { path: '{{ sandbox }}/new', line: x } }
    - shell: printf 'caf\351\r\nkey=1\r\n' > {{ sandbox }}/latin
    - { name: Other bytes stay, lineinfile: { path: '{{ sandbox }}/latin', regexp: ^key, line: key=2 } }
