import { CONF_TEXT, ONE_FILE } from '../../../../test/support/sample-hosts.ts'

export default [{ args: { src: '/etc/a.conf' }, files: ONE_FILE, changes: [], result: { content: btoa(CONF_TEXT) } }]
