// A release's commands, flags, check ids and modules are still accepted.
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import t from 'tap'
import { MODULE_USES_FILES, playbookOfUses, type Module } from './module-uses.ts'
import { errorsOf, folderHosts, names, PACKAGE, releases, workplace } from './releases.ts'

for (const release of releases()) {
  t.test(`${release.name}: commands and flags`, async (t) => {
    const commands = Object.entries<string[]>(release.read('commands'))
    const refused = await Promise.all(commands.map(([command, flags]) => refusedFlags(command, flags)))
    for (const [index, [command]] of commands.entries()) t.same(refused[index], [], `nodemend ${command}`)
  })

  t.test(`${release.name}: check ids`, async (t) => {
    const user = workplace({ 'w1/': '', 'hosts.ini': folderHosts('w1') })
    const { events } = await user.run('doctor', '-i', 'hosts.ini', '--json', '--only', release.read('checks').join())
    t.same([errorsOf({ events }), events.at(-1).type], [[], 'summary'])
  })

  t.test(`${release.name}: modules, with their aliases, arguments and choices`, async (t) => {
    const playbook = playbookOfUses(release.read('modules'))
    const user = workplace({ ...MODULE_USES_FILES, 'uses.yml': playbook })
    const { status, stderr } = await user.run('run', 'uses.yml', '-i', 'cp1,', '--syntax-check')
    t.equal(status, 0, 'every use loads', { stderr })
  })

  t.test(`${release.name}: the defaults of modules' arguments`, async (t) => {
    const schema = JSON.parse(readFileSync(join(PACKAGE, 'docs/playbook.schema.json'), 'utf8'))
    const differing = Object.entries<Module>(release.read('modules')).flatMap(([module, { args }]) =>
      Object.entries(args)
        .filter(([name, arg]) => 'default' in arg && defaultIn(schema, module, name) !== JSON.stringify(arg.default))
        .map(([name, arg]) => `${module}: ${name} was ${JSON.stringify(arg.default)}`),
    )
    t.same(differing, [])
  })
}

/** A flag is `--name`, `--name VALUE` or `--name choice`. */
async function refusedFlags(command: string, flags: string[]): Promise<string[]> {
  const user = workplace()
  const words = command.split(' ').filter(Boolean)
  const { status, stdout } = await user.run(...words, '--help')
  if (status !== 0) return flags
  const entries = stdout.split(/\n(?= *-)/).filter((entry) => /^ *-/.test(entry))
  const refused = []
  for (const flag of flags) {
    const [name = '', value] = flag.split(' ')
    const isListed = entries.some((entry) => {
      const head = entry.trim().split(/ {2}|\n/)[0]!
      const hasValue = value === undefined ? !/[<[]/.test(head) : head.includes('<')
      return names(head, name) && hasValue && (!value || value === 'VALUE' || names(entry, value))
    })
    if (isListed) continue
    // It may have become a hidden alias. The first unknown flag is the one that is named, and nothing runs.
    const given =
      value === undefined ? name : `${name}${name.startsWith('--') ? '=' : ''}${value.replace('VALUE', '1')}`
    const { stderr } = await user.run(...words, given, '--no-such-flag')
    if (!stderr.includes('--no-such-flag')) refused.push(flag)
  }
  return refused
}

/** As JSON. The editor schema says of every module at once what `nodemend modules NAME` says of one. */
function defaultIn({ definitions }, module: string, name: string): string | undefined {
  const reference = /#\/definitions\/([\w.]+)/.exec(JSON.stringify(definitions.task.properties[module] ?? ''))?.[1]
  const arg = definitions[reference ?? module]?.properties[name]
  if (arg?.default !== undefined) return JSON.stringify(arg.default)
  const properName = /^The same as `(\w+)`/.exec(arg?.description)?.[1]
  if (properName) return defaultIn({ definitions }, module, properName)
  return /.*default\W*?`(.*?)`/is.exec(arg?.description)?.[1]
}
