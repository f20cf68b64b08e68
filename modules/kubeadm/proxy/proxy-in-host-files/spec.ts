import { defaulted, defineSpec, oneOf } from '#protocol/spec.ts'
import { proxyArguments } from '../arguments.ts'

export const proxyInHostFiles = defineSpec({
  name: 'proxy_in_host_files',
  about:
    'Removes or updates the proxy variables of kubelet, the container runtime and login shells, and restarts the services whose settings changed. It warns of files that stay and would bring the proxy back.',
  args: {
    ...proxyArguments,
    scope: defaulted(oneOf('cluster', 'all'), 'cluster', '`all` edits these files; `cluster` only reports them.'),
  },
  returns: { files: 'The files that were edited.', kept: 'The files that still set a proxy.' },
})
