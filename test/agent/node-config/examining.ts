import { filesOver } from '#agent/os/files.ts'
import { workerWith } from '../../support/sample-node-config.ts'

export const peer = (host, more = {}) => ({
  host,
  name: host,
  addresses: ['192.0.2.22'],
  isControlPlane: false,
  ...more,
})

/** A worker whose services are stopped. `answer` stands in for its programs, and `runtime` for the CRI. */
export function liveWorker(files, answer, runtime = { images: () => Promise.reject(new Error('down')) }) {
  const query = async (argv, options) => ({
    rc: 0,
    stdout: '',
    stderr: '',
    ...(argv[0] === 'systemctl' ? { stdout: 'MainPID=0\nActiveState=inactive\n' } : answer(argv, options)),
  })
  const network = () => ({
    addresses: () => ['10.9.9.9', '192.0.2.21'].map((address) => ({ address, interface: 'eth0' })),
  })
  return { files: inMemory(workerWith(files)), live: true, query, network, containers: () => runtime }
}

/** Each fault as its check's id, with a `!` if it is left to a person, and the text of each file that is cured. */
export function outcomeOf({ faults, view }) {
  const paths = faults.flatMap(({ cured }) => Object.keys(cured?.files ?? {}))
  return {
    kinds: [...new Set(faults.map(({ kind, cured }) => (cured ? kind : `${kind}!`)))].join(' '),
    said: faults.flatMap(({ severity = 'error', evidence, advice }) => [severity, ...evidence, advice]).join('\n'),
    files: Object.fromEntries(paths.map((path) => [path, view.files.readText(path)])),
  }
}

/** A folder for each of these cases would cost more than all the rest. */
function inMemory(entries) {
  const read = (path) => (path in entries ? Buffer.from(entries[path].content ?? entries[path]) : undefined)
  const below = (folder) =>
    Object.keys(entries).flatMap((path) =>
      path.startsWith(`${folder}/`) ? path.slice(folder.length + 1).split('/')[0] : [],
    )
  const info = (path) =>
    path in entries
      ? { type: 'file', mode: entries[path].mode ?? 0o644, modified: 0 }
      : below(path)[0] && { type: 'directory' }
  const open = (path) => ({
    size: read(path).length,
    read: (at, length) => read(path).subarray(at, at + length),
    close() {},
  })
  return filesOver({ info, read, open, list: (folder) => [...new Set(below(folder))] }, { login: '/' })
}
