import { CONF_TEXT, ONE_FILE } from '../../../../test/support/sample-hosts.ts'

export default [
  {
    args: { path: '/etc/a.conf' },
    files: ONE_FILE,
    changes: [],
    result: { stat: { exists: true, isreg: true, mode: '0640', size: CONF_TEXT.length } },
  },
]
