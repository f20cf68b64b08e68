- include_role: { name: checked }
  vars: { coats: '{{ item }}' }
  loop: [1, 2]
- { name: The outer role goes on, debug: { msg: outer } }
