# case: { twins: true }
- hosts: all
  gather_facts: false
  ignore_errors: true
  tasks:
    - copy: { content: "a\nb\na\nc", dest: '{{ sandbox }}/f' }
    - { name: Appended, blockinfile: { path: '{{ sandbox }}/f', block: "one\ntwo" } }
    - { name: Already there, blockinfile: { path: '{{ sandbox }}/f', block: "one\ntwo\n", insertbefore: BOF } }
    - { name: Changed, blockinfile: { path: '{{ sandbox }}/f', content: three, backup: true } }
    - { name: After, blockinfile: { path: '{{ sandbox }}/f', block: x, marker: '<!-- {mark} x -->', insertafter: ^a } }
    - name: Before, with empty lines
      blockinfile:
        {
          path: '{{ sandbox }}/f',
          block: y,
          marker: '# y {mark}',
          insertbefore: ^b,
          prepend_newline: true,
          append_newline: true,
        }
    - {
        name: At the start,
        blockinfile: { path: '{{ sandbox }}/f', block: z, marker_begin: OPEN, marker_end: SHUT, insertbefore: BOF },
      }
    - {
        name: Across lines,
        blockinfile: { path: '{{ sandbox }}/f', block: m, marker: '# m {mark}', insertafter: '(?m)^b\na' },
      }
    - { name: Removed, blockinfile: { path: '{{ sandbox }}/f', marker: '<!-- {mark} x -->', state: absent } }
    - { name: Emptied, blockinfile: { path: '{{ sandbox }}/f', block: '' } }
    - { name: Nothing to remove, blockinfile: { path: '{{ sandbox }}/f', state: absent } }
    - { name: No file, blockinfile: { path: '{{ sandbox }}/none', block: x } }
    - { name: Created, blockinfile: { path: '{{ sandbox }}/new/f', block: x, create: true } }
