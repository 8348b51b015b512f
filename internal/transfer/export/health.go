package export

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"mycelium/internal/memory"
)

const (
	healthFile = "health.csv"
	dateColumn = "date"
	// maxHealth bounds the whole file, and so any one row: a century takes 4 MiB.
	maxHealth = 64 << 20
)

// writeHealth writes a row a day, with a column for each metric ever measured.
func writeHealth(out io.Writer, days []memory.HealthDay) error {
	measured := map[memory.Metric]float64{}
	for _, day := range days {
		maps.Copy(measured, day.Values)
	}
	metrics := slices.Sorted(maps.Keys(measured))
	rows := [][]string{{dateColumn}}
	for _, metric := range metrics {
		rows[0] = append(rows[0], asText(string(metric)))
	}
	for _, day := range days {
		row := []string{asText(day.Date)}
		for _, metric := range metrics {
			cell := ""
			if value, ok := day.Values[metric]; ok {
				cell = strconv.FormatFloat(value, 'f', -1, 64)
			}
			row = append(row, cell)
		}
		rows = append(rows, row)
	}
	return csv.NewWriter(out).WriteAll(rows)
}

// asText keeps a spreadsheet from taking a cell for a formula.
func asText(cell string) string {
	if strings.IndexAny(strings.TrimLeft(cell, " "), "=+-@\t\r\n") == 0 {
		return "'" + cell
	}
	return cell
}

// health returns how many rows it met.
func (r *reader) health(in io.Reader) (met int, err error) {
	table := csv.NewReader(io.LimitReader(in, maxHealth))
	header, err := table.Read()
	for i := range header {
		header[i] = strings.ToLower(strings.TrimSpace(header[i]))
	}
	date := slices.Index(header, dateColumn)
	if strings.Contains(strings.Join(header, ""), "\r") {
		r.sink.Lose(healthFile, "has lines that end in CR alone: save it with LF or CRLF")
		return r.manifest.Records[healthFile], nil
	}
	if err != nil || date < 0 || len(slices.Compact(slices.Sorted(slices.Values(header)))) < len(header) {
		r.sink.Lose(healthFile,
			"must begin with a row that names the column date and each metric once, separated by commas")
		return r.manifest.Records[healthFile], nil
	}
	for r.ctx.Err() == nil {
		row, err := table.Read()
		if len(row) > 0 && strings.TrimSpace(strings.Join(row, "")) == "" {
			continue
		}
		if malformed, ok := errors.AsType[*csv.ParseError](err); ok {
			met++
			r.sink.Lose(placeOf(healthFile, malformed.StartLine), "is not a row of the table: "+malformed.Err.Error())
			continue
		} else if err != nil {
			r.loseUnlessEOF(healthFile, err)
			break
		}
		met++
		line, _ := table.FieldPos(0)
		day, err := healthDay(header, row, date)
		if err := r.put(placeOf(healthFile, line), day, err); err != nil {
			return met, err
		}
	}
	return met, r.ctx.Err()
}

func healthDay(header, row []string, date int) (*memory.HealthDay, error) {
	day := &memory.HealthDay{Date: strings.TrimSpace(row[date]), Values: map[memory.Metric]float64{}}
	for i, cell := range row {
		if cell = strings.TrimSpace(cell); i == date || cell == "" {
			continue
		}
		value, err := strconv.ParseFloat(cell, 64)
		if err != nil {
			return day, fmt.Errorf("column %d is not a number written like 1234.5", i+1)
		}
		day.Values[memory.Metric(header[i])] = value
	}
	return day, nil
}
