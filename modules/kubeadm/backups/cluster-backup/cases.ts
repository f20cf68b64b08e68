import { controlPlane } from '#test/support/sample-hosts.ts'

const CA = '/etc/kubernetes/pki/ca.crt'

export default [
  {
    module: 'survey_for_backup',
    args: {},
    files: () => ({ [CA]: controlPlane()[CA], '/etc/kubernetes/manifests/kube-apiserver.yaml': 'damaged' }),
    changes: [],
    result: { survey: { cluster: /^[\da-f]{8}$/, members: [], problems: [/runs no etcd member/] } },
  },
  { module: 'send_backup', live: 'It needs etcd; test/controller/backups/playbook.ts covers it.' },
]
