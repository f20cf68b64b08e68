- name: Verify that containerd starts a sandbox, and that the node is Ready
  verify_mended_node: { sandbox: true }
