# case: { twins: true }
- hosts: all
  gather_facts: false
  ignore_errors: true
  vars:
    peers: [{ name: a, port: 1 }, { name: b }, { name: c, port: 3 }]
  tasks:
    - { name: Rendered, template: { src: peers.j2, dest: '{{ sandbox }}/peers', mode: '0600' } }
    - { name: Again, template: { src: peers.j2, dest: '{{ sandbox }}/peers' } }
    - { name: Stripped, template: { src: peers.j2, dest: '{{ sandbox }}/peers', lstrip_blocks: true, backup: true } }
    - { name: Untrimmed, template: { src: peers.j2, dest: '{{ sandbox }}/untrimmed', trim_blocks: false } }
    - { name: For Windows, template: { src: peers.j2, dest: '{{ sandbox }}/crlf', newline_sequence: '\r\n' } }
    - { name: Into a folder, template: { src: peers.j2, dest: '{{ sandbox }}/sub/' } }
    - { name: Not forced, template: { src: peers.j2, dest: '{{ sandbox }}/crlf', force: false } }
    - { name: Undefined, template: { src: peers.j2, dest: '{{ sandbox }}/never' }, vars: { peers: [{ port: 1 }] } }
    - name: Other delimiters
      template:
        src: brackets.j2
        dest: '{{ sandbox }}/brackets'
        variable_start_string: '[['
        variable_end_string: ']]'
        block_start_string: <%
        block_end_string: '%>'
        comment_start_string: <#
        comment_end_string: '#>'
        newline_sequence: '\r\n'
        output_encoding: '{{ item }}'
        setype: etc_t
        remote_src: false
      vars: { lines: "a\nb" }
      loop: [utf-16, iso-8859-15, cp1252]
    - { name: Encoded, slurp: { src: '{{ sandbox }}/brackets' } }
    - shell: cd {{ sandbox }} && mkdir -p parts/sub && printf 'b' >parts/2.conf && echo a >parts/1.conf && echo h >parts/.h && echo z >parts/3.txt
    - { name: Assembled, assemble: { src: '{{ sandbox }}/parts', dest: '{{ sandbox }}/whole', mode: '0640' } }
    - { name: Assembled again, assemble: { src: '{{ sandbox }}/parts', dest: '{{ sandbox }}/whole' } }
    - name: Some parts
      assemble:
        {
          src: '{{ sandbox }}/parts',
          dest: '{{ sandbox }}/some',
          regexp: '[h1-3]$|conf',
          ignore_hidden: true,
          delimiter: '#\t-',
        }
    - {
        name: Parts of the controller,
        assemble: { src: site, dest: '{{ sandbox }}/site', remote_src: false, mode: '0600' },
      }
    - { name: No parts, assemble: { src: '{{ sandbox }}/none', dest: '{{ sandbox }}/never' } }
