// Makes a fresh clone ready for the tests or the demo: installs what is missing, then builds.
import { execFileSync } from 'node:child_process'
import { existsSync, statSync, writeFileSync } from 'node:fs'
import { fileURLToPath } from 'node:url'

process.chdir(fileURLToPath(new URL('..', import.meta.url)))
const run = (program, ...args) => execFileSync(program, args, { stdio: ['ignore', 2, 2] })
const modified = (path) => (existsSync(path) ? statSync(path).mtimeMs : 0)

if (
  modified('node_modules/.package-lock.json') + 60_000 < modified('package-lock.json') ||
  !existsSync('node_modules')
) {
  run('npm', 'ci', '--ignore-scripts', '--include=dev')
}
// tap drops a plugin by rebuilding itself, but the run that first does so still loads the plugin.
const TAP_BUILT = 'node_modules/.tap-built'
if (process.env.npm_lifecycle_event === 'test' && modified(TAP_BUILT) < modified('.taprc')) {
  run('npx', 'tap', 'build')
  writeFileSync(TAP_BUILT, '')
}
run(process.execPath, 'scripts/build.js')
