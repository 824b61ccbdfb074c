with published as (

    select batch_id from {{ ref('base_brink__published_batches').render() }}

)

select distinct moves.order_id, moves.earlier_batch_id, moves.later_batch_id
from {{ source('brink_landing', 'brink_moves').render() }} as moves
inner join published as earlier on moves.earlier_batch_id = earlier.batch_id
inner join published as later on moves.later_batch_id = later.batch_id
