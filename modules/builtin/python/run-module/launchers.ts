// Each launcher gets the module and its arguments on stdin, and unpacks them in a folder of the task's user.
import type { Command } from '#protocol/change.ts'
import type { ModuleCall } from '#protocol/python-module.ts'

// It runs under Python 2.7 too. The child runs the module; the parent keeps the echoed arguments,
// and a diff that nobody asked for, out of the result and so out of the journal.
const PYTHON = String.raw`
import sys
sys.path = [entry for entry in sys.path if entry not in ('', '.')]
sys.dont_write_bytecode = True
import base64, json, os, runpy, shutil, signal, tempfile, zlib

def unpack(part, top):
    for name, source in json.loads(zlib.decompress(base64.b64decode(part), 31).decode('utf-8')).items():
        path = os.path.join(top, name)
        if not os.path.isdir(os.path.dirname(path)):
            os.makedirs(os.path.dirname(path))
        with open(path, 'wb') as target:
            target.write(source.encode('latin-1'))

def run(name, arguments, parts, folder):
    code = os.path.join(folder, 'code')
    for part in parts:
        unpack(part, code)
    sys.path.insert(0, code)
    if os.path.exists(os.path.join(code, 'ansible/module_utils/basic.py')):
        from ansible.module_utils import basic
        arguments['_ansible_tmpdir'] = folder
        basic._ANSIBLE_ARGS = json.dumps({'ANSIBLE_MODULE_ARGS': arguments}).encode('utf-8')
        basic._ANSIBLE_PROFILE = 'legacy'
    runpy.run_module(name, {'_module_fqn': name, '_modlib_path': code}, '__main__', True)

def without(names, line):
    try:
        result = json.loads(line.decode('utf-8'))
        return json.dumps(dict(item for item in result.items() if item[0] not in names)).encode('utf-8')
    except (ValueError, AttributeError):
        return line

def launch(name, encoded, *parts):
    arguments = json.loads(base64.b64decode(encoded).decode('utf-8'))
    folder = tempfile.mkdtemp(prefix='nodemend-')
    output = tempfile.TemporaryFile(dir=folder)
    child = os.fork()
    if child == 0:
        os.dup2(output.fileno(), 1)
        return run(name, arguments, parts, folder)
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    status = os.waitpid(child, 0)[1]
    shutil.rmtree(folder, True)
    output.seek(0)
    unwanted = ['invocation'] if arguments['_ansible_diff'] else ['invocation', 'diff']
    lines = [without(unwanted, line) for line in output.read().split(b'\n')]
    getattr(sys.stdout, 'buffer', sys.stdout).write(b'\n'.join(lines) + b'\n')
    sys.exit(os.WEXITSTATUS(status) if os.WIFEXITED(status) else 128 + os.WTERMSIG(status))
`

// A binary goes to the home folder if it can, since /tmp is often mounted noexec.
const SHELL = [
  'folder=$([ $# = 0 ] && mktemp -d "$HOME/.nodemend-XXXXXX" 2>/dev/null || mktemp -d) || exit',
  `trap 'rm -rf "$folder"' EXIT`,
  `trap 'exit 143' TERM`,
  'read -r arguments',
  'printf %s "$arguments" | base64 -d >"$folder/args" && base64 -d >"$folder/module" && chmod 700 "$folder/module" || exit',
  'unset arguments',
  'echo',
  '"$@" "$folder/module" "$folder/args" </dev/null',
].join('; ')

/** Either launcher prints at least a line end. */
export function launcherOf(call: ModuleCall, interpreter: string[], parts: Buffer[]): Command {
  const { name, style, importName } = call
  const encodedArguments = Buffer.from(call.arguments).toString('base64')
  if (style === 'python') {
    const words = [importName, encodedArguments, ...parts.map((part) => part.toString('base64'))]
    const stdin = `${PYTHON}\nlaunch(*${JSON.stringify(words)})\n`
    return { module: name, argv: [...interpreter, '-', name], stdin }
  }
  const inline = (text: string) => text.replaceAll('<<INCLUDE_ANSIBLE_MODULE_JSON_ARGS>>', () => call.arguments)
  const file = style === 'inline' ? Buffer.from(inline(parts[0]!.toString())) : parts[0]!
  const stdin = `${encodedArguments}\n${file.toString('base64')}\n`
  return { module: name, argv: ['/bin/sh', '-c', SHELL, name, ...interpreter], stdin }
}
