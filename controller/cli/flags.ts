import { InvalidArgumentError, Option } from 'commander'

// Sets of options that commands share, each with the type of what it gives. Ansible's flags keep their spelling.

export interface InventoryFlags {
  inventory?: string[]
  vaultPasswordFile?: string[]
  askVaultPass?: boolean
}

export function inventoryOptions(): Option[] {
  return group('Inventory:', [
    repeated('-i, --inventory <source>', 'a file, folder, program or comma list of hosts; may be repeated'),
    repeated('--vault-pass-file, --vault-password-file <file>', 'a file or program with a vault password'),
    new Option('-J, --ask-vault-pass', 'ask for a vault password'),
    new Option('--ask-vault-password').implies({ askVaultPass: true }).hideHelp(),
  ])
}

export interface HostFlags extends InventoryFlags, OutputFlags {
  limit?: string
  extraVars?: string[]
  forks?: number
  user?: string
  privateKey?: string
  askPass?: boolean
  become?: boolean
  becomeUser?: string
  askBecomePass?: boolean
  connection?: string
  transport?: 'ssh2' | 'openssh'
  timeout?: number
}

/** For every command that contacts hosts. One that repeats a stored run keeps its hosts, and has no --limit. */
export function hostOptions({ limit = true } = {}): Option[] {
  const narrowing = limit ? [new Option('-l, --limit <pattern>', 'only the hosts that match').argParser(once)] : []
  return [
    ...inventoryOptions(),
    ...group('Inventory:', [
      ...narrowing,
      repeated('-e, --extra-vars <vars>', 'key=value, JSON or @file; outranks all other variables'),
    ]),
    ...group('Connection:', [
      new Option('-f, --forks <number>', 'how many hosts work at once (default: 50)').argParser(positiveNumber),
      new Option('-u, --user <name>', 'log in as this user'),
      new Option('--key-file, --private-key <file>', 'log in with this key'),
      new Option('-k, --ask-pass', 'ask for the SSH password'),
      new Option('-b, --become', 'run tasks through sudo'),
      new Option('--become-user <name>', 'the user to become (default: root)'),
      new Option('-K, --ask-become-pass', 'ask for the sudo password'),
      new Option('-c, --connection <type>', 'how hosts are reached').choices(['ssh', 'local']),
      new Option('--transport <client>', 'the SSH client: built in, or your ssh').choices(['ssh2', 'openssh']),
      new Option('-T, --timeout <seconds>', 'how long to wait for a connection').argParser(positiveNumber),
    ]),
    ...outputOptions(),
  ]
}

export interface ChangeFlags {
  check?: boolean
  diff?: boolean
  yes?: boolean
}

export function changeOptions({ check = true } = {}): Option[] {
  return [
    ...(check ? [new Option('-C, --check', 'show what would change, and change nothing')] : []),
    new Option('-D, --diff', 'show each edit as a diff'),
    new Option('-y, --yes', 'agree to the plan without being asked'),
  ]
}

export interface TaskFlags {
  tags?: string[]
  skipTags?: string[]
  startAtTask?: string
  forceHandlers?: boolean
  flushCache?: boolean
}

export function taskOptions(): Option[] {
  return [
    new Option('-t, --tags <tags>', 'only the tasks with one of these tags').argParser(commaList),
    new Option('--skip-tags <tags>', 'not the tasks with one of these tags').argParser(commaList),
    new Option('--start-at-task <name>', 'skip the tasks before this one'),
    new Option('--force-handlers', 'run notified handlers on failed hosts too'),
    new Option('--flush-cache', 'forget the cached facts of every host of the inventory'),
  ]
}

export interface OutputFlags {
  json?: boolean
  verbose?: number
  logFile?: string
  report?: string
  /** Of `exec` alone. */
  oneLine?: boolean
}

export function outputOptions(): Option[] {
  return group('Output:', [
    jsonOption(),
    new Option('-v, --verbose', 'stream command output and log to stderr; -vv adds results').argParser(
      (_value, earlier: number = 0) => earlier + 1,
    ),
    new Option('--log-file <file>', 'append every event to this file'),
  ])
}

export function jsonOption(): Option {
  return new Option('--json', 'print one JSON event a line, and nothing else')
}

export function reportOption(): Option {
  return new Option('--report <file>', 'write one self-contained HTML page').helpGroup('Output:')
}

function group(heading: string, options: Option[]): Option[] {
  return options.map((option) => option.helpGroup(heading))
}

export function repeated(flags: string, description: string): Option {
  return new Option(flags, description).argParser((value, earlier: string[] = []) => [...earlier, value])
}

/** An unset shell variable must not come to mean every host, nor a second --limit undo the first. */
function once(value: string, earlier: string | undefined): string {
  if (value.trim() === '') throw new InvalidArgumentError('It is empty.')
  if (earlier !== undefined) throw new InvalidArgumentError('Give it once, with commas between the patterns.')
  return value
}

export function commaList(value: string, earlier: string[] = []): string[] {
  const words = value.split(',').flatMap((word) => word.trim() || [])
  if (words.length === 0) throw new InvalidArgumentError('It is empty.')
  return [...earlier, ...words]
}

export function positiveNumber(value: string): number {
  if (!/^[1-9]\d*$/.test(value)) throw new InvalidArgumentError('It must be a whole number above 0.')
  return Number(value)
}
