// Commands, flags, check ids, modules and playbooks, as the release describes them.
import assert from 'node:assert/strict'
import { cpSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { MODULE_USES_FILES, playbookOfUses, type Argument, type Module } from '../module-uses.ts'
import { expecting, type Recorder } from './recorder.ts'

type Ask = (...args: string[]) => Promise<string>

/** By the words that `nodemend modules` has for a type. */
const VALUES: [type: RegExp, value: unknown][] = [
  [/^(?:text|any value)$/, 'word'],
  [/^true or false$/, true],
  [/^a (?:whole number|port)/, 1],
  [/^a number$/, 1.5],
  [/^a path$/, '/etc/motd'],
  [/^a mapping$/, {}],
  [/^a mode/, '0644'],
  [/^a size/, '10m'],
  [/^an age/, '30m'],
  [/^a URL/, 'http://proxy.example:3128'],
  [/^a (?:host )?name/, 'api.example'],
  [/^days, hours/, 'sat,sun 22:00-04:00 UTC'],
  [/^what \w+ gives$/, '{{ registered }}'],
]

/** For the variables whose description shows no value that could be used as it stands. */
const VARIABLE_VALUES = {
  node_ip: '192.0.2.50',
  previous_ip: '192.0.2.11',
  control_plane_endpoint: 'api.example:6443',
  cni_keep: '10-flannel.conflist',
  cni_files: '10-lab.conflist,20-lab.conflist',
  components: 'scheduler,kube-apiserver',
  proxy_url: 'http://proxy.example:3128',
  kernel: '6.8.0-50-generic',
  require_paths: '/proc/1/ns/cgroup,/dev/kvm',
  skip_checks: 'swap,sysctls',
  before_drain: 'hook.yml',
  after_return: 'hook.yml',
  join_ignore_preflight_errors: 'SystemVerification,FileExisting-crictl',
  destroy_cluster: '0123456789',
  webhook: 'ingress-nginx-admission',
}

export async function recordSurface(release: Recorder): Promise<void> {
  const user = release.workplace()
  const ask: Ask = async (...args) => (await expecting(0, user.run(...args))).stdout
  release.write('commands', await commandsBelow([], ask))
  release.write('checks', await checkIds(release))
  release.write('modules', await modulesOf(release, ask))
  cpSync(join(release.build, 'playbooks'), join(release.folder, 'playbooks'), { recursive: true })
  release.write('playbooks', await playbooksOf(release, ask))
}

async function commandsBelow(command: string[], ask: Ask): Promise<object> {
  const help = await ask(...command, '--help')
  const options = help.replace(/\n {3,}/g, ' ').matchAll(/^ {2}(?:(-\w), )?(--[\w-]+)( <)?(.*)/gm)
  const flags = [...options].flatMap(([, short, long, takesValue, about]) => {
    const choices = /\(choices: (.*?)\)/.exec(about!)?.[1]!.match(/[\w-]+/g)
    const values = choices?.map((choice) => ` ${choice}`) ?? [takesValue ? ' VALUE' : '']
    return [short ?? [], long!].flat().flatMap((flag) => values.map((value) => flag + value))
  })
  const found = { [command.join(' ')]: flags }
  const below = /^Commands:\n([^]*?)(?:\n\n|$(?![^]))/m.exec(help)?.[1]!.match(/(?<=^ {2})[a-z]+/gm) ?? []
  for (const name of below.filter((name) => name !== 'help'))
    Object.assign(found, await commandsBelow([...command, name], ask))
  return found
}

/** A drift check lists what it has looked for. */
async function checkIds(release: Recorder): Promise<string[]> {
  const user = release.workplace({ 'cp1/': '', 'hosts.ini': 'cp1 ansible_connection=local nodemend_root=@DIR@/cp1' })
  const { events } = await user.run('drift', '-i', 'hosts.ini', '--json')
  return events.find(({ type }) => type === 'drift').checks.map(({ name }) => name)
}

async function modulesOf(release: Recorder, ask: Ask): Promise<Record<string, Module>> {
  const modules: Record<string, Module> = {}
  for (const name of (await ask('modules')).match(/(?<=^ {2})\w+/gm)!) {
    const [about = '', rest = ''] = (await ask('modules', name)).split(/^Returns$/m)[0]!.split(/^Arguments$/m)
    const flowing = about.replace(/\s+/g, ' ')
    const args = [...rest.matchAll(/^ {2}(\w+) {2}(.*)/gm)].map(([, arg, facts]) => [arg, argumentOf(facts!)])
    modules[name] = {
      aliases: quoted(/Also called (.*?)\./.exec(flowing)?.[1]),
      freeForm: /: TEXT` sets `(\w+)`/.exec(flowing)?.[1],
      args: Object.fromEntries(args),
    }
  }
  const user = release.workplace(MODULE_USES_FILES)
  writeFileSync(join(user.dir, 'uses.yml'), playbookOfUses(modules))
  await expecting(0, user.run('run', 'uses.yml', '-i', 'cp1,', '--syntax-check'))
  return modules
}

function argumentOf(facts: string): Argument {
  const [type = '', ...rest] = facts.split('; ')
  const fact = (start: string) => rest.find((each) => each.startsWith(start))
  const fallback = quoted(fact('default'))?.[0]
  return {
    values: valuesOf(type),
    required: fact('required') ? true : undefined,
    default: fallback && JSON.parse(fallback),
    aliases: quoted(fact('also')),
  }
}

/** Every choice, or else one value of the type. */
function valuesOf(type: string): unknown[] {
  if (type.startsWith('a list, each ')) return valuesOf(type.slice('a list, each '.length)).map((item) => [item])
  if (type.startsWith('one of ')) return type.slice('one of '.length).split(', ').filter(isPrintedWhole)
  const known = VALUES.find(([pattern]) => pattern.test(type))
  assert(known, `VALUES has no value that is ${type}`)
  return [known[1]]
}

/** A choice that is a line break does not survive being printed. */
function isPrintedWhole(choice: string): boolean {
  return /^\S+$/.test(choice) && !/\\x|,$/.test(choice)
}

function quoted(text: string | undefined): string[] | undefined {
  return text?.split('`').filter((_, index) => index % 2 === 1)
}

async function playbooksOf(release: Recorder, ask: Ask): Promise<object> {
  const found = {}
  for (const name of (await ask('playbooks')).match(/^[a-z][\w-]+/gm)!) {
    const help = await ask('playbooks', name)
    const variables: Record<string, string[]> = {}
    for (const [, variable, shown] of help.matchAll(/^ {4}([a-z_]+)(?:=('.*?'|\S+)| {2})/gm)) {
      const value = VARIABLE_VALUES[variable!] ?? shown?.replaceAll("'", '')
      assert.doesNotMatch(value ?? 'NONE', /^[A-Z]+\b/, `VARIABLE_VALUES has no value for ${variable} of ${name}`)
      ;(variables[variable!] ??= []).push(value)
    }
    const path = /^To read or copy it: (.*)/m.exec(help)![1]!
    const user = release.workplace({ 'mine.yml': readFileSync(path, 'utf8') })
    const { status } = await user.run('run', 'mine.yml', '-i', 'cp1,', '--syntax-check')
    found[name] = { file: path.slice(join(release.build, 'playbooks/').length), loadsAlone: status === 0, variables }
  }
  return found
}
