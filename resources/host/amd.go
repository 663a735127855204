package host

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"sweeptui/resources"
)

// amd-smi replaces rocm-smi, which answers in one call where it is still there.
const rocmSMI, amdSMI = "rocm-smi", "amd-smi"

// integratedName matches the GPUs inside AMD's CPUs, such as the "Radeon 780M".
var integratedName = regexp.MustCompile(`(?i)Radeon(\(TM\))?( Vega \d+)?( \d+[MS])?( Graphics)?$|Raphael|Granite Ridge|Phoenix|Rembrandt|Cezanne|Strix`)

var jsonStart = regexp.MustCompile(`(?m)^\s*(\{|\[\s*\{)`)

// askJSON decodes a tool's answer. Warnings may stand before and after it.
func askJSON[T any](program string, args ...string) (answer T, err error) {
	out, err := ask(program, append(args, "--json")...)
	if start := jsonStart.FindStringIndex(out); start != nil {
		if unreadable := json.NewDecoder(strings.NewReader(out[start[0]:])).Decode(&answer); unreadable != nil {
			err = cmp.Or(err, fmt.Errorf("reading the output of %s: %w", program, unreadable))
		}
	}
	return answer, err
}

// amdGPU describes a card. Only some have a serial number of their own.
func amdGPU(index int, name, serial string) GPU {
	gpu := GPU{ID: strconv.Itoa(index), UUID: fmt.Sprint("AMD-", index), Name: name, integrated: integratedName.MatchString(name)}
	if digits, has := strings.CutPrefix(strings.ToLower(serial), "0x"); has && strings.Trim(digits, "0") != "" {
		gpu.UUID = "GPU-" + digits
	}
	return gpu
}

func queryROCm() (gpus []GPU, err error) {
	cards, err := askJSON[map[string]struct {
		Name        string `json:"Card Series"`
		UniqueID    string `json:"Unique ID"`
		Memory      string `json:"VRAM Total Memory (B)"`
		MemoryUsed  string `json:"VRAM Total Used Memory (B)"`
		Utilization string `json:"GPU use (%)"`
	}](rocmSMI, "--showproductname", "--showuniqueid", "--showuse", "--showmeminfo", "vram")
	for i := range len(cards) {
		if card, found := cards[fmt.Sprint("card", i)]; found {
			gpu := amdGPU(i, card.Name, card.UniqueID)
			gpu.Memory, gpu.MemoryUsed, gpu.Utilization = bytesIn(card.Memory, 1), bytesIn(card.MemoryUsed, 1), percentIn(card.Utilization)
			gpus = append(gpus, gpu)
		}
	}
	return gpus, err
}

// amdCard is what amd-smi's subcommands say of a card, each of them a part.
type amdCard struct {
	HIPID amdValue[*int] `json:"hip_id"`
	ASIC  amdValue[struct {
		Name   string `json:"market_name"`
		Serial string `json:"asic_serial"`
	}] `json:"asic"`
	Usage amdValue[struct {
		Activity amdValue[amdAmount] `json:"gfx_activity"`
	}] `json:"usage"`
	Memory amdValue[struct {
		Total amdValue[amdAmount] `json:"total_vram"`
		Used  amdValue[amdAmount] `json:"used_vram"`
	}] `json:"mem_usage"`
}

// amdValue is a value or a section in whose place amd-smi may put "N/A".
type amdValue[T any] struct{ is T }

func (v *amdValue[T]) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		return nil
	}
	return json.Unmarshal(data, &v.is)
}

type amdAmount struct{ Value *float64 }

// bytes takes the amount in what amd-smi calls MB.
func (a amdAmount) bytes() *resources.Bytes {
	if a.Value == nil {
		return nil
	}
	return new(resources.BytesOf(*a.Value) * resources.MiB)
}

// amdCards is a list, which from version 26 comes wrapped in an object.
type amdCards []amdCard

func (c *amdCards) UnmarshalJSON(data []byte) error {
	list := (*[]amdCard)(c)
	if data[0] == '[' {
		return json.Unmarshal(data, list)
	}
	return json.Unmarshal(data, &struct {
		List *[]amdCard `json:"gpu_data"`
	}{list})
}

func queryAMD() (gpus []GPU, err error) {
	static, err := askJSON[amdCards](amdSMI, "static", "--asic")
	if len(static) == 0 {
		return nil, err
	}
	// Its own order need not be HIP's. A version that cannot tell refuses the option.
	listed, _ := askJSON[amdCards](amdSMI, "list", "-e")
	metrics, unread := askJSON[amdCards](amdSMI, "metric", "--usage", "--mem-usage")
	for i, card := range static {
		index := i
		if i < len(listed) && listed[i].HIPID.is != nil {
			index = *listed[i].HIPID.is
		}
		gpu := amdGPU(index, card.ASIC.is.Name, card.ASIC.is.Serial)
		if i < len(metrics) {
			memory := metrics[i].Memory.is
			gpu.Memory, gpu.MemoryUsed, gpu.Utilization = memory.Total.is.bytes(), memory.Used.is.bytes(), metrics[i].Usage.is.Activity.is.Value
		}
		gpus = append(gpus, gpu)
	}
	slices.SortFunc(gpus, func(a, b GPU) int { return cmp.Or(len(a.ID)-len(b.ID), cmp.Compare(a.ID, b.ID)) })
	return gpus, cmp.Or(err, unread)
}

// visibleAMD returns the devices that trials may have, and the variable that
// narrowed them last, if one did.
func visibleAMD(cards []GPU) (devices []GPU, narrowedBy string, n naming) {
	// This list acts below HIP, which numbers what is left from 0.
	if ids, set := listIn("ROCR_VISIBLE_DEVICES"); set {
		narrowedBy, cards = "ROCR_VISIBLE_DEVICES", pick(cards, ids)
		for i := range cards {
			cards[i].ID = strconv.Itoa(i)
		}
	}
	for _, name := range []string{hipVisible, cudaVisible} {
		if ids, set := listIn(name); set {
			return pick(cards, ids), name, naming{hip: name == hipVisible || narrowedBy != ""}
		}
	}
	return cards, narrowedBy, naming{hip: true}
}
