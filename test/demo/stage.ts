// What every scene of the demo stands on: a sample cluster in folders, each behind an SSH server on loopback.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdirSync, writeFileSync } from 'node:fs'
import { userInfo } from 'node:os'
import { join } from 'node:path'
import { packagePath } from '#controller/model/paths.ts'
import { shellQuote } from '#lib/data.ts'
import { writeFiles, writeSampleCluster, type NodeFiles, type SampleOptions } from '../support/sample-cluster.ts'
import { makeKey, startSshServer } from '../support/ssh-server.ts'

export interface Scene {
  /** Picks it on the command line. */
  name: string
  /** What has gone wrong. */
  story: string
  cluster: SampleOptions
  /** Files to add, by node name. */
  files?: Record<string, NodeFiles>
  /** Inventory variables, by node name. */
  vars?: Record<string, string>
  /** The arguments are nodemend's, and the inventory is hosts.ini. */
  steps: [caption: string, args: string[], status?: number][]
}

/** Gives the status of the first step that fails, or 0. */
export async function play(scene: Scene, dir: string): Promise<number> {
  mkdirSync(dir)
  const roots = writeSampleCluster(dir, scene.cluster)
  for (const [node, files] of Object.entries(scene.files ?? {})) writeFiles(roots[node]!, files)
  const servers = await serve(roots, scene.vars ?? {}, dir)
  try {
    say(`${scene.name}: ${scene.story}`)
    for (const [caption, args, expected = 0] of scene.steps) {
      say(`# ${caption}\n$ nodemend ${args.map(shellQuote).join(' ')}`)
      const status = await nodemend(args, dir)
      if (status !== expected) return status || 1
    }
    return 0
  } finally {
    await Promise.all(servers.map((server) => server.close()))
  }
}

export function say(text: string): void {
  console.log(process.stdout.isTTY && !process.env.NO_COLOR ? `\n\x1b[1m${text}\x1b[0m` : `\n${text}`)
}

async function serve(roots: Record<string, string>, vars: Record<string, string>, dir: string) {
  const key = makeKey()
  const nodes = Object.entries(roots)
  const servers = await Promise.all(
    nodes.map(() => startSshServer({ authorizedKey: key, env: { HOME: join(dir, 'home') } })),
  )
  const inventory = [
    ...nodes.map(
      ([name, root], index) =>
        `${name} ansible_port=${servers[index]!.port} nodemend_root=${shellQuote(root)} ${vars[name] ?? ''}`,
    ),
    '[all:vars]',
    'ansible_host=127.0.0.1',
    `ansible_user=${userInfo().username}`,
    'ansible_become=false',
    'ansible_ssh_private_key_file=key',
    'ansible_ssh_common_args=-F /dev/null -o UserKnownHostsFile=known_hosts',
  ]
  mkdirSync(join(dir, 'home'))
  writeFileSync(join(dir, 'key'), key.privateKey, { mode: 0o600 })
  writeFileSync(join(dir, 'known_hosts'), servers.map((server) => `${server.knownHostsLine}\n`).join(''))
  writeFileSync(join(dir, 'hosts.ini'), `${inventory.join('\n')}\n`)
  return servers
}

/** With a home of its own, so that it neither reads the user's settings nor leaves anything behind. */
async function nodemend(args: string[], dir: string): Promise<number> {
  const { PATH, TERM, NO_COLOR } = process.env
  const child = spawn(process.execPath, [packagePath('dist/nodemend.cjs'), ...args], {
    cwd: dir,
    env: { PATH, TERM, NO_COLOR, HOME: join(dir, 'home') },
    stdio: ['ignore', 'inherit', 'inherit'],
  })
  const [status] = await once(child, 'close')
  return status ?? 1
}
