package main

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"

	"github.com/loc-host/loc-host/engine/agent"
)

// tokenAgent lets logic sign text with a key that it never sees.
func tokenAgent(key []byte) agent.Agent {
	return agent.Stateless("TokenAgent", agent.Methods[agent.Task]{
		"sign": {
			Params: []agent.Param{{Name: "text", Kind: agent.String}},
			Func: func(_ agent.Task, _ context.Context, call *agent.Call) (any, error) {
				mac := hmac.New(sha256.New, key)
				mac.Write([]byte(call.String(0)))
				return hex.EncodeToString(mac.Sum(nil)), nil
			},
		},
	})
}
