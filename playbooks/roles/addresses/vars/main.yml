ip_wanted: '{{ node_ip | default([ip | default([]), ip6 | default([])] | flatten) }}'
