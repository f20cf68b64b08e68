import { readFileSync } from 'node:fs'
import { Command, Option } from 'commander'
import { packagePath } from '../model/paths.ts'
import { doctorOptions } from './doctor-flags.ts'
import { driftOptions, recordOption, scheduleOptions, serveOptions } from './drift-flags.ts'
import * as shared from './flags.ts'

/** Takes the command's arguments and then its flags, and gives the exit status if that is not 0. */
type Handler = (...args: never[]) => number | void | Promise<number | void>

type Manifest = Record<'version' | 'description', string>

interface Definition {
  usage: string
  about: string
  /** Imports the command only when it runs, which keeps --help quick. */
  load: () => Promise<Handler>
  options?: Option[]
  /** It runs when its parent is given no command. */
  isDefault?: boolean
}

const EXAMPLES = `
Examples:
  nodemend doctor -i hosts.ini
  nodemend playbooks
  nodemend run purge-proxy-env -i hosts.ini --check --diff
  nodemend exec all -i hosts.ini -a uptime
  nodemend drift -i hosts.ini
  nodemend rollback last`

const COMMANDS: Definition[] = [
  {
    usage: 'doctor [error]',
    about: 'name what is wrong, and the command that repairs it',
    load: async () => (await import('./doctor.ts')).doctor,
    options: doctorOptions(),
  },
  {
    usage: 'topology',
    about: 'show what each host is, and how the cluster is built',
    load: async () => (await import('./topology.ts')).topology,
    options: shared.hostOptions(),
  },
  {
    usage: 'run <playbook>',
    about: 'run a playbook file or a bundled repair',
    load: async () => (await import('./run.ts')).run,
    options: [
      ...shared.changeOptions(),
      ...shared.taskOptions(),
      new Option('-q, --quiet', 'ask nothing, and print nothing unless the run fails or warns'),
      new Option('--syntax-check', 'only validate the playbook'),
      new Option('--list-hosts', 'only list the hosts of each play'),
      new Option('--list-tasks', 'only list the tasks that would run'),
      ...shared.hostOptions(),
      shared.reportOption(),
    ],
  },
  {
    usage: 'exec <pattern>',
    about: 'run one task on the hosts that match',
    load: async () => (await import('./exec.ts')).exec,
    options: [
      new Option('-m, --module-name <name>', 'the module to run').default('command'),
      new Option('-a, --args <args>', 'its arguments: a command line, key=value pairs or JSON'),
      new Option('--task-timeout <seconds>', 'end the task after this long').argParser(shared.positiveNumber),
      new Option('-o, --one-line', 'print one line for each host').conflicts('json'),
      new Option('--list-hosts', 'only list the hosts that match'),
      ...shared.changeOptions(),
      ...shared.hostOptions(),
      shared.reportOption(),
    ],
  },
  {
    usage: 'drift [playbook...]',
    about: 'check that nothing has drifted; it changes no host',
    load: async () => (await import('./drift.ts')).drift,
    options: [recordOption(), ...driftOptions()],
  },
  {
    usage: 'schedule [playbook...]',
    about: 'run that check, or backup-etcd, from cron or a systemd timer',
    load: async () => (await import('./schedule.ts')).schedule,
    options: [...scheduleOptions(), ...driftOptions()],
  },
  {
    usage: 'serve',
    about: 'show the stored checks and runs as web pages',
    load: async () => (await import('./serve.ts')).serve,
    options: serveOptions(),
  },
  {
    usage: 'runs [run]',
    about: 'list the stored runs, or show one',
    load: async () => (await import('./runs.ts')).runs,
    options: [shared.jsonOption()],
  },
  {
    usage: 'resume <run>',
    about: 'continue a run that was interrupted or failed',
    load: async () => (await import('./resume.ts')).resume,
    options: [...shared.changeOptions({ check: false }), ...shared.hostOptions({ limit: false })],
  },
  {
    usage: 'abort <run>',
    about: 'stop a run, and clear its cordons, locks and processes',
    load: async () => (await import('./abort.ts')).abort,
    options: shared.hostOptions({ limit: false }),
  },
  {
    usage: 'rollback <run>',
    about: 'undo a run, by its id or `last`',
    load: async () => (await import('./rollback.ts')).rollback,
    options: [...shared.changeOptions(), ...shared.hostOptions({ limit: false })],
  },
  {
    usage: 'inventory [group]',
    about: 'show the inventory as nodemend reads it',
    load: async () => (await import('./inventory.ts')).inventory,
    options: [
      new Option('--list', 'all groups and variables, as JSON').conflicts(['graph', 'host']),
      new Option('--graph', 'the tree of groups and hosts (the default)').conflicts('host'),
      new Option('--host <name>', "one host's variables, as JSON"),
      new Option('--playbook-dir <folder>', 'also read the group_vars and host_vars there'),
      ...shared.inventoryOptions(),
    ],
  },
  {
    usage: 'modules [name]',
    about: 'list the modules, or describe one',
    load: async () => (await import('./modules.ts')).modules,
  },
  {
    usage: 'playbooks [name]',
    about: 'list the bundled repairs, or describe one',
    load: async () => (await import('./playbooks.ts')).playbooks,
  },
]

const BACKUP_COMMANDS: Definition[] = [
  {
    usage: 'list',
    about: 'list the backups, newest first',
    load: async () => (await import('./backups.ts')).list,
    options: [new Option('--dir <folder>', 'only those in this folder'), shared.jsonOption()],
    isDefault: true,
  },
  {
    usage: 'verify <file>',
    about: 'check that a backup, or a snapshot of etcd, is whole',
    load: async () => (await import('./backups.ts')).verify,
    options: [new Option('--identity <file>', 'the age key of an encrypted backup'), shared.jsonOption()],
  },
]

const AGENT_COMMANDS: Definition[] = [
  {
    usage: 'status [pattern]',
    about: "show what nodemend keeps on each host; with -b, root's",
    load: async () => (await import('./agent.ts')).status,
    options: shared.hostOptions(),
  },
  {
    usage: 'install [pattern]',
    about: 'upload the agent ahead of need; with -b, for the repairs',
    load: async () => (await import('./agent.ts')).install,
    options: shared.hostOptions(),
  },
  {
    usage: 'uninstall [pattern]',
    about: 'remove it, except etcd copies and unfinished runs',
    load: async () => (await import('./agent.ts')).uninstall,
    options: shared.hostOptions(),
  },
  {
    usage: 'fetch <platform...>',
    about: 'cache the runtime for a platform, such as linux-x64',
    load: async () => (await import('./agent.ts')).fetch,
    options: shared.outputOptions(),
  },
]

export function buildProgram(): Command {
  const manifest = JSON.parse(readFileSync(packagePath('package.json'), 'utf8')) as Manifest
  const program = new Command('nodemend').description(manifest.description).version(manifest.version)
  program
    .addHelpText('after', EXAMPLES)
    .exitOverride()
    .configureOutput({ outputError: () => {} })
  // Of two long spellings the help shows the usual one, which is the second.
  program.configureHelp({ optionTerm: ({ flags }) => flags.replace(/^--\S+, /, '') })
  addCommands(program, COMMANDS)
  addCommands(program.command('backups').description('list or verify what backup-etcd has saved'), BACKUP_COMMANDS)
  addCommands(program.command('agent').description('manage the agent and its runtime'), AGENT_COMMANDS)
  return program
}

function addCommands(parent: Command, definitions: Definition[]): void {
  for (const { usage, about, load, options = [], isDefault } of definitions) {
    const command = parent.command(usage, { isDefault }).description(about)
    for (const option of options) command.addOption(option)
    command.action(async (...args) => {
      const handler = await load()
      process.exitCode = (await handler(...(args as never[]))) ?? 0
    })
  }
}
