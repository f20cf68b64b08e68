export default [
  {
    args: { domain: '*', limit_type: 'soft', limit_item: 'nofile', value: 65536, use_max: true },
    files: { '/etc/security/limits.conf': '* soft nofile 1024\r\n# End of file' },
    changes: ['write /etc/security/limits.conf'],
  },
]
