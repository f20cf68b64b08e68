- name: Give CoreDNS the corrected resolv.conf
  restart_sandboxes: { made_with: resolv-conf }
