import { join } from 'node:path'
import { makeKey, startSshServer } from './ssh-server.ts'
import { writeTree } from './tree.ts'

/** A host that can run commands: an SSH server on loopback, with its home and the agent's state inside `dir`. */
export async function startLiveHost(t, dir: string) {
  const key = makeKey()
  const server = await startSshServer({ authorizedKey: key, env: { HOME: dir } })
  t.teardown(server.close)
  writeTree(dir, { key: { content: key.privateKey, mode: 0o600 }, known_hosts: server.knownHostsLine })
  const variables = {
    ansible_host: '127.0.0.1',
    ansible_port: server.port,
    ansible_private_key_file: join(dir, 'key'),
    ansible_ssh_common_args: `-F none -o IdentityAgent=none -o GlobalKnownHostsFile=none -o UserKnownHostsFile=${dir}/known_hosts`,
    nodemend_dir: join(dir, 'nodemend'),
  }
  return { server, variables }
}
