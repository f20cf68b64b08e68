import { PROXY } from '../../../../test/support/sample-hosts.ts'

const hostFiles = {
  '/etc/environment': `LANG=C\nhttps_proxy=${PROXY}\n`,
  '/etc/systemd/system/docker.service.d/proxy.conf': `[Service]\nEnvironment="HTTPS_PROXY=${PROXY}" A=1\n`,
}
const inHostFiles = ['write /etc/systemd/system/docker.service.d/proxy.conf', 'write /etc/environment']

export default [
  { args: { scope: 'all' }, files: hostFiles, changes: inHostFiles },
  {
    args: { scope: 'all', mode: 'repair', no_proxy: ['.svc'] },
    files: hostFiles,
    changes: inHostFiles,
  },
]
