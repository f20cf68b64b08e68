import { controlPlane, expiredControlPlane } from '#test/support/sample-hosts.ts'

const PKI = '/etc/kubernetes/pki'
const without = (files, path) => Object.fromEntries(Object.entries(files).filter(([name]) => name !== path))

export default [
  {
    args: { name: 'admin.conf' },
    files: expiredControlPlane,
    changes: ['write /etc/kubernetes/admin.conf'],
    result: { not_after: /^20[2-9]/ },
    refuses: { files: () => without(expiredControlPlane(), `${PKI}/ca.key`), message: /ca.key is missing/ },
  },
  {
    args: { name: 'etcd-server', add_sans: 'etcd.example', remove_sans: 'localhost' },
    files: controlPlane,
    changes: [`write ${PKI}/etcd/server.crt`],
    refuses: { files: () => without(controlPlane(), `${PKI}/etcd/server.crt`), message: /holds no certificate/ },
  },
  {
    args: { name: 'apiserver', state: 'info' },
    files: expiredControlPlane,
    changes: [],
    result: { path: `${PKI}/apiserver.crt`, not_after: '2001-09-09T01:46:40.000Z' },
  },
  {
    args: { name: 'apiserver', remove_sans: '10.96.0.1' },
    files: {},
    changes: [],
    result: { skipped: true },
    refuses: { files: controlPlane, message: /Clients reach this host as 10.96.0.1/ },
  },
]
