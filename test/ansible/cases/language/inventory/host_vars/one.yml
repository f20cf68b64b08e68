{ layer_c: host, own: '{{ inventory_hostname }} at {{ rank }}' }
