package rest

import (
	"cmp"
	"slices"

	"mycelium/internal/memory"
	"mycelium/internal/serve/tool"
)

type object = map[string]any

// openAPI describes every route as an OpenAPI 3.1 document.
func (a *api) openAPI() any {
	paths := object{
		prefix + "tools":            object{"get": a.listOperation()},
		prefix + "upload":           object{"post": a.uploadOperation()},
		prefix + "attachments/{id}": object{"get": a.downloadOperation()},
		prefix + "openapi.json": object{"get": object{
			"operationId": "getOpenAPI",
			"summary":     "Get this document",
			"responses":   a.responses(jsonResponse("An OpenAPI 3.1 document.", typed("object"))),
		}},
	}
	for _, t := range a.Registry.Tools() {
		paths[prefix+t.Name] = object{"post": a.toolOperation(t)}
	}
	components := object{"schemas": object{
		"Reply":   envelopeSchema(true, "result", typed("string")),
		"Failure": envelopeSchema(false, "error", typed("string")),
	}}
	security := []object{}
	if a.Token != "" {
		components["securitySchemes"] = object{"token": object{"type": "http", "scheme": "bearer"}}
		security = append(security, object{"token": []string{}})
	}
	return object{
		"openapi": "3.1.0",
		"info": object{
			"title":       "Mycelium",
			"version":     cmp.Or(a.Version, "unknown"),
			"description": "A private, encrypted memory for one person's AI assistants.",
		},
		"servers":    []object{{"url": "/"}},
		"security":   security,
		"paths":      paths,
		"components": components,
	}
}

func (a *api) toolOperation(t *tool.Tool) object {
	return object{
		"operationId": t.Name,
		"summary":     t.Title,
		"description": t.Description,
		"requestBody": object{
			"required": slices.ContainsFunc(t.Params, func(p *tool.Param) bool { return p.Required }),
			"content":  object{"application/json": object{"schema": t.InputSchema()}},
		},
		"responses": a.responses(jsonResponse("The tool's reply, as Markdown.", schemaRef("Reply")), "400",
			"404", "413", "500"),
	}
}

func (a *api) listOperation() object {
	entry := object{
		"type":       "object",
		"required":   []string{"name", "description", "inputSchema"},
		"properties": object{"name": typed("string"), "description": typed("string"), "inputSchema": typed("object")},
	}
	return object{
		"operationId": "listTools",
		"summary":     "List the tools",
		"responses": a.responses(
			jsonResponse("Every tool.", envelopeSchema(true, "tools", object{"type": "array", "items": entry}))),
	}
}

func (a *api) uploadOperation() object {
	result := object{
		"type":     "object",
		"required": []string{"attachmentId", "size"},
		"properties": object{
			"attachmentId": typed("string"), "size": typed("integer"), "messageId": typed("string"),
			"documentPath": typed("string"), "note": typed("string"),
		},
	}
	return object{
		"operationId": "uploadAttachment",
		"summary":     "Store a file, encrypted",
		"parameters": []object{
			parameter("query", "filename", "string", "The file's name."),
			parameter("query", "type", "string", "Its media type. Default: the Content-Type header."),
			parameter("query", "asMessage", "boolean", "Also capture a message that points to the file."),
		},
		"requestBody": object{
			"required":    true,
			"description": "The file's bytes, up to " + memory.Size(memory.MaxAttachment) + ".",
			"content":     object{unknownType: object{"schema": bytesSchema()}},
		},
		"responses": a.responses(jsonResponse("The file is stored.", envelopeSchema(true, "result", result)),
			"400", "413", "500"),
	}
}

func (a *api) downloadOperation() object {
	file := object{"description": "The file's bytes.", "content": object{"*/*": object{"schema": bytesSchema()}}}
	return object{
		"operationId": "downloadAttachment",
		"summary":     "Get a stored file",
		"parameters":  []object{parameter("path", "id", "string", "The attachmentId from its upload.")},
		"responses":   a.responses(file, "404", "500"),
	}
}

var failures = map[string]string{
	"400": "The input is invalid.",
	"401": "The token is missing or wrong.",
	"403": "The request came from a web page, a proxy or a tunnel.",
	"404": "No such item.",
	"413": "The input is past a limit.",
	"500": "The server failed, and nothing changed.",
}

// responses lists a route's success and failures, adding those of the guards.
func (a *api) responses(success object, statuses ...string) object {
	statuses = append(statuses, "403")
	if a.Token != "" {
		statuses = append(statuses, "401")
	}
	all := object{"200": success}
	for _, status := range statuses {
		all[status] = jsonResponse(failures[status], schemaRef("Failure"))
	}
	return all
}

func jsonResponse(description string, schema object) object {
	return object{"description": description, "content": object{"application/json": object{"schema": schema}}}
}

func envelopeSchema(ok bool, field string, schema object) object {
	return object{
		"type":       "object",
		"required":   []string{"ok", field},
		"properties": object{"ok": object{"type": "boolean", "const": ok}, field: schema},
	}
}

func parameter(in, name, kind, description string) object {
	return object{"in": in, "name": name, "required": in == "path", "description": description, "schema": typed(kind)}
}

func typed(kind string) object     { return object{"type": kind} }
func bytesSchema() object          { return object{"type": "string", "format": "binary"} }
func schemaRef(name string) object { return object{"$ref": "#/components/schemas/" + name} }
