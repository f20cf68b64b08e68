#!/bin/bash
# Succeeds while this host's haproxy accepts connections, and its peers can reach it.
# A host that has lost its source address hears no peer, and would claim the virtual address beside its holder.
own=$(awk '$1 == "unicast_src_ip" { print $2 }' /etc/keepalived/keepalived.conf)
[[ $(ip -o addr show to "$own") ]] && exec 3<>/dev/tcp/127.0.0.1/8443
