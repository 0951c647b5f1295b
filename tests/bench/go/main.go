// Serves the length of a word, as C counts it.
package main

// #include <stdlib.h>
// #include <string.h>
import "C"

import (
	"encoding/json"
	"net/http"
	"os"
	"runtime"
	"unsafe"
)

func length(word string) int {
	text := C.CString(word)
	defer C.free(unsafe.Pointer(text))
	return int(C.strlen(text))
}

func main() {
	if len(os.Args) < 2 {
		json.NewEncoder(os.Stdout).Encode(map[string]int{runtime.GOARCH: length("word")})
		return
	}
	panic(http.ListenAndServe(os.Args[1], http.HandlerFunc(func(reply http.ResponseWriter, request *http.Request) {
		json.NewEncoder(reply).Encode(length(request.URL.Path))
	})))
}
