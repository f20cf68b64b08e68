import { execFileSync } from 'node:child_process'
import { mkdirSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { bare, scratch, writeInventory } from '../lab/lab.ts'
import { mismatchesOf } from './compare.ts'
import { labSite, withAnsible } from './lab-site.ts'
import { normalise } from './normalise.ts'
import { HOST_NAMES, hostVariables } from './stage.ts'
import { watchFiles } from './written.ts'

/** Ansible would install the first by itself, and its modules for keys need the second. */
const PACKAGES = ['python3-apt', 'gnupg']

interface Project {
  folder: string
  /** For both programs, which run in a copy of the folder. */
  args: string[]
  /** Hosts of the running fleet. The inventory calls them `one`, `two` and so on. */
  machines: string[]
}

/** Has `play` run a project twice on bare hosts. Gives all that is compared, for each run and host. */
export async function runProject({ folder, args, machines }: Project, play) {
  process.umask(0o022)
  await Promise.all(machines.map((machine) => bare(machine, PACKAGES)))
  const watchers = machines.map(watchFiles)
  // Projects write beside their playbooks and into the home folder.
  const home = join(scratch, 'home')
  rmSync(home, { recursive: true, force: true })
  mkdirSync(home)
  const cwd = join(home, 'project')
  execFileSync('cp', ['-rL', folder, cwd])
  const { prefix, env, ...site } = labSite(await writeInventory(machines), { ...withAnsible(), HOME: home })
  const logins = await hostVariables(site.inventory)
  const names = HOST_NAMES.slice(0, machines.length)
  const inventory = join(home, 'hosts.json')
  const hosts = Object.fromEntries(names.map((name, index) => [name, logins[machines[index]]]))
  writeFileSync(inventory, JSON.stringify({ all: { hosts } }))

  const run = async () => {
    const started = Date.now()
    const { results, recap } = await play([...args, '-i', inventory], { cwd, env, prefix, folder: home })
    const seconds = (Date.now() - started) / 1000
    const outcomeOf = (host) => ({
      tasks: normalise(results.filter((result) => result.host === host).map(statusOnly), { places: {} }),
      recap: recap[host],
      files: watchers[names.indexOf(host)]?.() ?? {},
    })
    return { seconds, hosts: Object.fromEntries(Object.keys(recap).map((host) => [host, outcomeOf(host)])) }
  }
  return [await run(), await run()]
}

export function differencesOf(theirs, ours) {
  return theirs.flatMap(({ hosts }, index) =>
    Object.keys({ ...hosts, ...ours[index].hosts }).flatMap((host) =>
      mismatchesOf(hosts[host] ?? {}, ours[index].hosts[host] ?? {}).map((found) => ({
        run: index + 1,
        host,
        ...found,
      })),
    ),
  )
}

/** Registered values are full of tokens and times. A failure's message stays, to tell why. */
function statusOnly({ result, ...rest }) {
  return { ...rest, result: rest.status === 'failed' ? { msg: result.msg } : {} }
}
