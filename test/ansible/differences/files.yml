- about: file modules
  difference: Errors and notes in `msg` are worded differently, and a failed task lacks Ansible's incidental values, such as `rc` 257.
  reason: An error names the cause and the next step. `status`, `status_code` and the response of `uri` are the same.
  seen_in:
    - module: [copy, template, file, slurp, fetch, lineinfile, blockinfile, replace, ini_file, unarchive, assemble]
      status: failed
      key: result.*
    - module: [get_url, uri]
      status: failed
      key: [result.msg, result.response, result.checksum_*, result.src, result.dest, result.url, result.elapsed]
    - { case: inspect, module: [fetch, find], task: [Check / *, No folder, Which is allowed], key: result.msg }
    - { case: replace, task: '*No such part', key: result.msg }
    - { case: lineinfile, task: '*Only the mode', key: result.msg }
    - { case: uri, task: Check / *, key: result.msg }
    - { case: uri, task: [Not redirected, Not by netrc], key: result.body }

- about: file modules
  difference: In check mode a task registers the file as it would be, and the name that a backup would get.
  reason: Later tasks of a preview plan against the changes of earlier ones.
  seen_in:
    - task: Check / *
      status: changed
      key: [result.mode, result.size, result.state, result.uid, result.gid, result.owner, result.group, result.backup]
    - { task: Check / *, status: changed, key: result.results.*.size }

- about: file modules
  difference: In check mode an owner or a group that does not exist fails the task. Ansible's `file` only warns.
  reason: A preview makes the same plan as the run.

- about: file modules
  difference: '`attributes` is a change only if a flag differs, removes flags before the other changes, and fails to add one without `chattr`.'
  reason: A second run changes nothing, an immutable file takes no other change, and a flag that is asked for must be set.
  seen_in:
    - { case: file-flags, task: ['*Flagged already', '*Unflagged already'], key: [status, result.changed] }
    - { case: file-flags, key: recap }

- about: file modules
  difference: The backup of a file in `manifests/` or `net.d/` goes to `backups/` in the state folder.
  reason: kubelet and the container runtime would load a copy that lies beside the file.

- about: file modules
  difference: Values that refer to Ansible's temporary files and programs are not registered, or name the real source.
  reason: There are no such files.
  seen_in:
    - { key: [result.src, result.results.*.src], ansible: <temporary> }
    - { case: get-url, task: '*Unpacked', key: result.src }
    - { module: unarchive, key: [result.handler, result.extract_results, result.src] }
    - { module: [copy, get_url], key: [result.checksum*, result.md5sum], ansible: 'null' }
    - { case: get-url, task: From a file, key: result.status_code, nodemend: 200 }

- about: copy
  difference: With `remote_src`, a file that is replaced keeps its owner and mode, and no folder with a mount point in it is copied.
  reason: A write changes only what the task names, and a recursive copy never crosses a mount point.

- about: file
  difference: '`state: absent` refuses a folder with a mount point in it.'
  reason: Below /var/lib/kubelet, that would be the data of a persistent volume.

- about: file
  difference: In check mode the mode of a symlink itself is no change.
  reason: Linux has no such mode, and Ansible reports none either when it applies the task.
  seen_in:
    - { case: file, task: Check / Recursive again, key: status, nodemend: ok }
    - { case: file, key: recap }

- about: stat
  difference: '`readable`, `writeable` and `executable` go by the mode, the user and its primary group.'
  reason: They are then the same for a file that exists only in a preview.

- about: fetch
  difference: A `src` with `..` is refused, and a file that others may not read on the host is 0600 on the controller.
  reason: A host cannot make the copy land outside `dest`, and a key stays private.

- about: find
  difference: The paths of a folder come in byte order.
  reason: A run should give the same list every time.

- about: lineinfile, blockinfile
  difference: A line is never added twice or joined to an unfinished last line, and markers that are identical or span lines are refused.
  reason: A second run changes nothing.

- about: blockinfile, ini_file
  difference: Line ends, a byte order mark, a missing final line end and unused commented-out options stay as they are.
  reason: An edit changes only the lines that it must.

- about: unarchive
  difference: Files are compared by content, and get the time of unpacking unless `keep_newer` is set. Rare `extra_opts` are refused.
  reason: An archive is planned as single file changes, so that it has a diff and can be rolled back.

- about: unarchive
  difference: An entry is refused if it is a device or a pipe, would replace a folder, or lies behind a link that leads out of `dest`.
  reason: An archive changes nothing but files inside `dest`.

- about: unarchive
  difference: Check mode shows what a tar archive would change. Ansible skips the task.
  reason: A preview should say what the run will do.
  seen_in:
    - { case: unarchive, task: Check / *, key: status, ansible: skipped }
    - { case: unarchive, key: recap }

- about: unarchive, get_url
  difference: They hold the file in memory, so it may be at most 1 GiB.
  reason: A preview has to see the content without writing it.

- about: get_url
  difference: In check mode the file is downloaded and compared. Ansible sends HEAD, and then reports a change.
  reason: A preview should say what the run will do.
  seen_in:
    - { case: get-url, task: Check / *, key: result.checksum_src }
    - { case: get-url, task: Check / Forced, key: status, nodemend: ok }
    - { case: get-url, task: Check / A wrong checksum, key: status, nodemend: failed }
    - { case: get-url, key: recap }

- about: get_url, uri
  difference: Credentials are not sent on when a redirect leads to another server, and loopback is never proxied.
  reason: A password goes only where the task sends it.

- about: uri
  difference: A method other than GET, HEAD or OPTIONS is a change that cannot be rolled back. Check mode shows it, and a `dest` too.
  reason: Only those three are known to change nothing. With `changed_when` a task can say otherwise.
  seen_in:
    - { case: uri, task: [Check / Send *, Check / Saved, Check / Created already], key: status, ansible: skipped }
    - { case: uri, task: Send text, key: status, nodemend: changed }
    - { case: uri, key: recap }
