import { spawn, type ChildProcess } from 'node:child_process'
import { constants } from 'node:os'
import { ignore, outputOf, type Channel, type Shell } from './shell.ts'

export function localShell(): Shell {
  return processShell((command) => ['/bin/sh', '-c', command])
}

/** A shell whose commands are child processes. `lostStatus` is how such a process reports a lost connection. */
export function processShell(argvFor: (command: string) => string[], lostStatus?: number): Shell {
  const running = new Set<ChildProcess>()

  async function open(command: string): Promise<Channel> {
    const [program, ...args] = argvFor(command)
    // In a session of its own, so that Ctrl-C reaches only the controller, which lets the task in hand finish.
    const child = spawn(program!, args, { detached: true })
    const exit = new Promise<number | undefined>((resolve) => {
      child.on('error', () => resolve(undefined))
      child.once('close', (code, signal) => {
        const lost = !running.delete(child) || code === lostStatus
        resolve(lost ? undefined : (code ?? 128 + constants.signals[signal!]))
      })
    })
    running.add(child)
    child.stdin.on('error', ignore)
    function abort(): void {
      child.kill()
      leave(child)
    }
    return { stdin: child.stdin, stdout: outputOf(child.stdout), stderr: child.stderr, exit, abort }
  }

  /** As when a connection drops: the process sees its pipes close, and may finish what it is doing. */
  function leave(child: ChildProcess): void {
    running.delete(child)
    child.stdio.forEach((pipe) => pipe?.destroy())
    child.unref()
  }

  return { open, close: () => running.forEach(leave) }
}
