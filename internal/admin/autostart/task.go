package autostart

import (
	"fmt"
	"html"
	"strings"
)

// A Windows service needs an administrator, and runs as another account, which cannot read the owner's keychain. So
// on Windows the service is a scheduled task. conhost --headless keeps it from opening a window.
const taskTemplate = `<?xml version="1.0" encoding="UTF-16"?>
<Task version="1.2" xmlns="http://schemas.microsoft.com/windows/2004/02/mit/task">
  <RegistrationInfo><Description>Mycelium, a private memory for your AI assistants</Description></RegistrationInfo>
  <Triggers><LogonTrigger><UserId>%[1]s</UserId></LogonTrigger></Triggers>
  <Principals>
    <Principal id="Owner">
      <UserId>%[1]s</UserId><LogonType>InteractiveToken</LogonType><RunLevel>LeastPrivilege</RunLevel>
    </Principal>
  </Principals>
  <Settings>
    <MultipleInstancesPolicy>IgnoreNew</MultipleInstancesPolicy>
    <DisallowStartIfOnBatteries>false</DisallowStartIfOnBatteries>
    <StopIfGoingOnBatteries>false</StopIfGoingOnBatteries>
    <ExecutionTimeLimit>PT0S</ExecutionTimeLimit>
  </Settings>
  <Actions Context="Owner">
    <Exec><Command>conhost.exe</Command><Arguments>--headless "%[2]s" service run "%[3]s"</Arguments></Exec>
  </Actions>
</Task>
`

// scheduledTask returns the task's definition. A Windows path cannot hold a quote, so paths need no more escaping.
func scheduledTask(user, program, dir string) string {
	text := fmt.Sprintf(taskTemplate, html.EscapeString(user), html.EscapeString(program), html.EscapeString(dir))
	return strings.ReplaceAll(text, "\n", "\r\n")
}
